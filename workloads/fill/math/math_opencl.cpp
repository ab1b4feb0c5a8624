#include "backends/opencl/launch.hpp"
#include "embedded/math_cl.hpp"
#include "embedded/math_dialect_cl.hpp"
#include "embedded/math_functions_h.hpp"
#include "embedded/prelude_cl.hpp"
#include "workloads/fill/math/kernel.hpp"

namespace twinbench::fill::math {
namespace {

constexpr std::size_t kGroupSize = 256;

class OpenClKernel final : public Kernel {
 public:
  OpenClKernel(Device& device, Precision precision)
      : program_(device,
                 {embedded::prelude_cl, embedded::math_dialect_cl, embedded::math_functions_h,
                  embedded::math_cl},
                 precision == Precision::f32 ? "-DREAL_BYTES=4" : "-DREAL_BYTES=8"),
        kernel_(program_.kernel("fill_math")),
        group_size_(std::min(kGroupSize, kernel_.max_group_size())) {}

  void enqueue(const Buffer& out, const Buffer& operands, Range elements,
               std::uint32_t nonce) override {
    kernel_.launch(opencl::Grid::linear(divide_up(elements.size(), group_size_), group_size_), out,
                   operands, static_cast<std::uint32_t>(elements.begin),
                   static_cast<std::uint32_t>(elements.end), nonce);
  }

 private:
  opencl::Program program_;
  opencl::Kernel kernel_;
  std::size_t group_size_;
};

}  // namespace

std::unique_ptr<Kernel> make_kernel(OpenCl, Device& device, Precision precision) {
  return std::make_unique<OpenClKernel>(device, precision);
}

}  // namespace twinbench::fill::math
