#pragma once

#include "backends/discovery.hpp"
#include "platform/names.hpp"

namespace twinbench::opencl {

inline constexpr const char* kNvidiaLibrary = platform::kNvidiaOpenClLibrary;

// The drivers that an ICD loader would load, from its folder and variables. Unless the variables
// choose the drivers, NVIDIA's is looked for even if nothing names it.
std::vector<InstalledDriver> installed_drivers();

bool is_nvidia_driver(const InstalledDriver& driver);

}  // namespace twinbench::opencl
