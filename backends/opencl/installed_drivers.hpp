#pragma once

#include "backends/discovery.hpp"

namespace twinbench::opencl {

// The drivers that an ICD loader would load, from its folder and variables.
std::vector<InstalledDriver> installed_drivers();

}  // namespace twinbench::opencl
