#pragma once

#include <vector>

#include "backends/opencl/api.hpp"

struct _cl_icd_dispatch;  // NOLINT(bugprone-reserved-identifier): Khronos's name

// NVIDIA's OpenCL driver where no ICD loader would load it. Its container runtime mounts the
// library, but brings neither a loader nor an .icd file.
namespace twinbench::opencl {

bool has_loader();

// Loads the driver on the first call. Empty if it is absent, is the loader's to load, or is left
// out by the loader's variables.
const std::vector<cl_platform_id>& direct_platforms();

// The functions to call on an object of those platforms; null for one of the loader's.
const _cl_icd_dispatch* direct_functions(const void* object);

}  // namespace twinbench::opencl
