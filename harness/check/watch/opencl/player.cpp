// The player of OpenCL's captures.

#include <optional>

#include "harness/check/watch/opencl/rig.hpp"

namespace twinbench::watch {

extern "C" void twinbench_play() {
  if (!is_watched()) return;
  cl_device_id device = nullptr;
  clGetDeviceIDs(nullptr, CL_DEVICE_TYPE_ALL, 1, &device, nullptr);
  const Inside inside;
  std::optional<Workbench> bench;
  const auto open_device = [&] {
    if (device == nullptr) throw Refusal("the device is gone");
    bench.emplace(device);
  };
  play(open_device,
       [&](Capture capture) { return std::make_unique<OpenclRig>(*bench, std::move(capture)); });
}

}  // namespace twinbench::watch
