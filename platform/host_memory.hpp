#pragma once

#include <cstdint>
#include <optional>
#include <string>

// What each system's available_memory() and tight_limit() have in common.
namespace twinbench::platform {

// This process's part, after share_memory_among().
std::uint64_t own_share_of(std::uint64_t bytes);
// In words, if too little is available for a driver's compiler.
std::optional<std::string> lack_of_memory();

}  // namespace twinbench::platform
