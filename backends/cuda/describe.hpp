#pragma once

#include "backends/device.hpp"

namespace twinbench::cuda {

DeviceInfo describe(int ordinal);

}  // namespace twinbench::cuda
