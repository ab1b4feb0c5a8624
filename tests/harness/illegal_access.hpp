#pragma once

#include "backends/device.hpp"

namespace twinbench::testing {

// Launches a CUDA kernel that writes where nothing is mapped.
void enqueue_illegal_access(Device& device);

}  // namespace twinbench::testing
