#include "backends/opencl/api.hpp"

#include <fmt/format.h>

namespace twinbench::opencl {
namespace {

DeviceError::Kind kind_of(cl_int status) {
  switch (status) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
    case CL_OUT_OF_HOST_MEMORY:
      return DeviceError::Kind::allocation;
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_OUT_OF_RESOURCES:
    case CL_INVALID_DEVICE:
      return DeviceError::Kind::unavailable;
    case CL_COMPILER_NOT_AVAILABLE:
      return DeviceError::Kind::host;
    default:
      return DeviceError::Kind::other;
  }
}

}  // namespace

void check(cl_int status, std::string_view call, const char* file, int line) {
  if (status == CL_SUCCESS) return;
  if (status == CL_INVALID_ARG_SIZE)
    throw std::logic_error("a kernel's argument has the wrong size");
  const bool allocating = call == "clCreateBuffer" && status == CL_OUT_OF_RESOURCES;
  throw DeviceError(allocating ? DeviceError::Kind::allocation : kind_of(status),
                    fmt::format("{} failed at {}:{}: {}", call.substr(0, call.find('(')), file,
                                line, status_name(status)));
}

}  // namespace twinbench::opencl
