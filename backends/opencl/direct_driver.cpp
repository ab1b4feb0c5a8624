#include "backends/opencl/direct_driver.hpp"

#include <CL/cl_icd.h>

#include <algorithm>
#include <string>

#include "backends/driver_call.hpp"
#include "backends/opencl/installed_drivers.hpp"
#include "platform/system.hpp"

namespace twinbench::opencl {
namespace {

// Every object of a driver starts with a pointer to that driver's functions.
const cl_icd_dispatch* functions_of(const void* object) {
  return *static_cast<const cl_icd_dispatch* const*>(object);
}

std::vector<cl_platform_id> platforms_of(const std::string& library) {
  const DriverCall loading;
  const auto find = reinterpret_cast<void* (*)(const char*)>(
      platform::library_symbol(library.c_str(), "clGetExtensionFunctionAddress"));
  if (find == nullptr) return {};
  const auto list = reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"));
  cl_uint count = 0;
  if (list == nullptr || list(0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<cl_platform_id> platforms(count);
  if (list(count, platforms.data(), nullptr) != CL_SUCCESS) return {};
  return platforms;
}

std::vector<cl_platform_id> load_directly() {
  if (platform::preloaded_symbol("clGetPlatformIDs") != nullptr) return {};  // no driver is used
  const auto drivers = installed_drivers();
  const auto nvidia = std::ranges::find_if(drivers, is_nvidia_driver);
  if (nvidia == drivers.end() || (nvidia->registered() && has_loader())) return {};
  return platforms_of(nvidia->library);
}

}  // namespace

bool has_loader() {
  static const bool kFound =
      platform::library_symbol(kLoaderLibrary, "clGetPlatformIDs") != nullptr;
  return kFound;
}

const std::vector<cl_platform_id>& direct_platforms() {
  static const auto kPlatforms = load_directly();
  return kPlatforms;
}

const cl_icd_dispatch* direct_functions(const void* object) {
  if (direct_platforms().empty() || object == nullptr) return nullptr;
  const cl_icd_dispatch* functions = functions_of(object);
  return !has_loader() || functions == functions_of(direct_platforms().front()) ? functions
                                                                                : nullptr;
}

}  // namespace twinbench::opencl
