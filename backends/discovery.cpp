#include "backends/discovery.hpp"

#include "backends/opencl/installed_drivers.hpp"

namespace twinbench {

const char* backend_name(Backend backend) {
  return backend == Backend::cuda ? "cuda" : "opencl";
}

const char* type_name(DeviceType type) {
  if (type == DeviceType::gpu) return "gpu";
  return type == DeviceType::cpu ? "cpu" : "accelerator";
}

Discovery discover(Backend backend) {
  if (backend == Backend::cuda && !kWithCuda) {
    return {{},
            {{"CUDA", "this build has no CUDA backend",
              "install the CUDA toolkit (12.0 or newer) and build again"}}};
  }
  if (backend == Backend::opencl && !kWithOpenCl) {
    return {
        {},
        {{"OpenCL", "this build has no OpenCL backend", "build again with -DTWINBENCH_OPENCL=ON"}}};
  }
  return on_backend(backend, [](auto tag) { return discover(tag); });
}

std::unique_ptr<Device> open_device(Backend backend, std::size_t index) {
  return on_backend(backend, [index](auto tag) { return open_device(tag, index); });
}

std::vector<InstalledDriver> installed_drivers(Backend backend) {
  return backend == Backend::opencl ? opencl::installed_drivers() : std::vector<InstalledDriver>();
}

}  // namespace twinbench
