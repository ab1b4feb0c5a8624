#pragma once

#include <fmt/format.h>

#include <random>
#include <string>

namespace twinbench::platform {

// Sixteen hexadecimal digits that no other process will draw.
inline std::string random_name() {
  return fmt::format("{:08x}{:08x}", std::random_device()(), std::random_device()());
}

}  // namespace twinbench::platform
