#include "backends/opencl/launch.hpp"
#include "embedded/fill_cl.hpp"
#include "embedded/prelude_cl.hpp"
#include "workloads/fill/kernels.hpp"

namespace twinbench::fill {
namespace {

constexpr std::size_t kGroupSize = 256;

class OpenClKernels final : public Kernels {
 public:
  explicit OpenClKernels(Device& device)
      : lanes_(device.info().int_vector_width > 4 ? 16 : 4),
        program_(device, {embedded::prelude_cl, embedded::fill_cl},
                 "-DLANES=" + std::to_string(lanes_)),
        ones_(program_.kernel("fill_ones")),
        keyed_(program_.kernel("fill_keyed")),
        most_height_(ones_.max_group_size(1)),
        group_size_(std::min(kGroupSize, keyed_.max_group_size())) {}

  void enqueue_ones(const Target& target, std::uint32_t width) override {
    const opencl::Grid grid{{divide_up(target.elements.size(), width), 1},
                            {1, std::min<std::size_t>(width, most_height_)}};
    ones_.launch(grid, target.buffer, target.elements.begin - target.base,
                 target.elements.end - target.base, width);
  }

  void enqueue_keyed(const Target& target, std::uint32_t key) override {
    const std::uint64_t vectors =
        divide_up(target.elements.end, lanes_) - target.elements.begin / lanes_;
    keyed_.launch(opencl::Grid::linear(divide_up(vectors, group_size_), group_size_), target.buffer,
                  target.base, target.elements.begin - target.base,
                  target.elements.end - target.base, key);
  }

 private:
  std::uint64_t lanes_;
  opencl::Program program_;
  opencl::Kernel ones_;
  opencl::Kernel keyed_;
  std::size_t most_height_;
  std::size_t group_size_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device) {
  return std::make_unique<OpenClKernels>(device);
}

}  // namespace twinbench::fill
