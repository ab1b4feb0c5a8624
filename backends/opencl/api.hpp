#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>
#include <string_view>

#include "backends/device.hpp"
#include "backends/driver_call.hpp"

namespace twinbench::opencl {

std::string status_name(cl_int status);
void check(cl_int status, std::string_view call, const char* file, int line);

#define TWINBENCH_CL_CHECK(call)                                        \
  do {                                                                  \
    const ::twinbench::DriverCall in_driver;                            \
    ::twinbench::opencl::check((call), #call, __FILE_NAME__, __LINE__); \
  } while (false)

// For the bindings' constructors, whose last argument receives the status.
template <typename Object, typename... Arguments>
Object create(std::string_view call, const Arguments&... arguments) {
  const DriverCall in_driver;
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

// Lets go of a handle under the watcher's eye: drivers hang in releases too.
template <typename Object>
void release(Object& object) {
  const DriverCall in_driver;
  const Object last_reference = std::move(object);
}

}  // namespace twinbench::opencl
