#pragma once

#include "harness/supervisor/options.hpp"
#include "harness/supervisor/selection.hpp"

namespace twinbench {

// This host's devices that have results in --out, are asked for again, and are gone. They are
// excused from every case, and get a file, so that an old pass does not stay their latest result.
std::vector<ChosenDevice> lost_devices(const Inventory& inventory, const RunOptions& options);

}  // namespace twinbench
