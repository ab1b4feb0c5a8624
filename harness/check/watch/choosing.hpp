#pragma once

#include <cstdint>
#include <string>

#include "results/inquiry/replay/capture.hpp"

// Which of a program's launches `replay` captures, for both backends. Any thread may call.
namespace twinbench::watch {

// Why a launch has no capture, as a clause.
struct Obstacle : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Throws Obstacle if the store gave none.
Blob kept(std::optional<Blob> blob);

// `variant` tells a kernel's builds and sizes apart. Each is chosen at its first launch, and ever
// more rarely after that, since later launches see other values.
bool choose_launch(const std::string& kernel, Digest variant);
// That launch would not do, so its next is chosen instead, a few times.
void choose_next(const std::string& kernel, Digest variant);

}  // namespace twinbench::watch
