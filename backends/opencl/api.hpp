#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>
#include <string_view>

#include "backends/device.hpp"
#include "backends/opencl/status_names.hpp"
#include "platform/names.hpp"

// OpenCL's C++ bindings, with errors turned into DeviceError. loader.cpp defines the C functions
// beneath them, and marks each as a driver's call.
namespace twinbench::opencl {

inline constexpr const char* kLoaderLibrary = platform::kOpenClLoader;

void check(cl_int status, std::string_view call, const char* file, int line);

#define TWINBENCH_CL_CHECK(call) ::twinbench::opencl::check((call), #call, __FILE_NAME__, __LINE__)

// For the bindings' constructors, whose last argument receives the status.
template <typename Object, typename... Arguments>
Object create(std::string_view call, const Arguments&... arguments) {
  cl_int status = CL_SUCCESS;
  Object object(arguments..., &status);
  check(status, call, __FILE_NAME__, __LINE__);
  return object;
}

template <typename Value, typename Object>
Value info_of(const Object& object, cl_uint name) {
  Value value{};
  TWINBENCH_CL_CHECK(object.getInfo(name, &value));
  return value;
}

// For the queries of extensions, which a driver may refuse.
template <typename Value>
std::optional<Value> optional_info(const cl::Device& device, cl_device_info name) {
  Value value{};
  if (clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) != CL_SUCCESS) {
    return std::nullopt;
  }
  return value;
}

}  // namespace twinbench::opencl
