#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "backends/device.hpp"

// Spells identities alike in both backends, so that two views of one card can be matched.
namespace twinbench {

using Uuid = std::array<unsigned char, 16>;

// Nothing for the all-zero UUID of a driver that has none.
std::optional<std::string> format_uuid(const Uuid& uuid, bool nvidia);
std::string format_pci(unsigned domain, unsigned bus, unsigned device, unsigned function);
// Drivers pad their strings with blanks and NULs.
std::string trim_driver_text(std::string_view text);

}  // namespace twinbench
