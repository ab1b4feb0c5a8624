#include "backends/opencl/launch.hpp"
#include "embedded/device_digest_cl.hpp"
#include "embedded/prelude_cl.hpp"
#include "workloads/common/digest_kernel.hpp"

namespace twinbench {
namespace {

class OpenClDigestKernel final : public DigestKernel {
 public:
  explicit OpenClDigestKernel(Device& device)
      : kernel_(opencl::Program(device, {embedded::prelude_cl, embedded::device_digest_cl},
                                "-DGROUP=" + std::to_string(kLargestGroup))
                    .kernel("digest_blocks")),
        // A CPU core reads fastest straight through.
        group_size_(device.info().type == DeviceType::cpu
                        ? 1
                        : std::min(kLargestGroup, kernel_.max_group_size())) {}

  void enqueue(const DigestLaunch& launch) override {
    kernel_.launch(opencl::Grid::linear(launch.groups, group_size_), launch.words, launch.records,
                   launch.blocks.begin, launch.blocks.end, launch.key, launch.nonce,
                   std::uint32_t{launch.starts});
  }

 private:
  static constexpr std::size_t kLargestGroup = 256;
  opencl::Kernel kernel_;
  std::size_t group_size_;
};

}  // namespace

std::unique_ptr<DigestKernel> make_digest_kernel(OpenCl, Device& device) {
  return std::make_unique<OpenClDigestKernel>(device);
}

}  // namespace twinbench
