#pragma once

#include <fmt/format.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "harness/check/watch/opencl/calls.hpp"
#include "harness/check/watch/playing.hpp"

namespace twinbench::watch {

inline void require_success(cl_int status, const char* doing) {
  if (status != CL_SUCCESS)
    throw Refusal(fmt::format("{} failed with {}", doing, opencl::status_name(status)));
}

// Calls `make` with its status last, and owns what it gives.
auto made(const char* doing, auto release, auto make, auto... arguments) {
  cl_int status = CL_SUCCESS;
  auto* handle = make(arguments..., &status);
  require_success(status, doing);
  return std::shared_ptr<std::remove_pointer_t<decltype(handle)>>(handle, release);
}

// The device on which a player works. All of it throws Refusal.
class Workbench {
 public:
  explicit Workbench(cl_device_id shown);

  // Each program is built once.
  std::shared_ptr<_cl_kernel> kernel_of(const Capture& capture);

  cl_device_id device;
  std::shared_ptr<_cl_context> context;
  std::shared_ptr<_cl_command_queue> queue;
  std::shared_ptr<_cl_kernel> undo;

 private:
  std::shared_ptr<_cl_program> build(std::string_view code, bool is_binary,
                                     const std::string& options);

  std::map<std::string, std::shared_ptr<_cl_program>> programs_;
};

}  // namespace twinbench::watch
