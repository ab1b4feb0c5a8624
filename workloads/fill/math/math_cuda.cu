#include "backends/cuda/launch.hpp"
#include "workloads/common/guard.hpp"
#include "workloads/fill/math/kernel.hpp"

#define MATH_FUNCTION      \
  template <typename Real> \
  __device__

namespace twinbench::fill::math {
namespace {

#include "workloads/fill/math/math_functions.h"

constexpr unsigned kThreads = 256;

template <typename Real>
__global__ void __launch_bounds__(kThreads)
    fill_math(Real* out, const Real* operands, unsigned begin, unsigned end, unsigned nonce) {
  const unsigned element = begin + blockIdx.x * kThreads + threadIdx.x;
  if (element >= end) return;
  const unsigned sample = MATH_SAMPLE(element, nonce);
  out[element] = evaluate(sample / kPoints, operands[sample], operands[kSamples + sample],
                          operands[2 * kSamples + sample]);
}

template <typename Real>
class CudaKernel final : public Kernel {
 public:
  explicit CudaKernel(Device& device) : kernel_(device, fill_math<Real>) {}

  void enqueue(const Buffer& out, const Buffer& operands, Range elements,
               std::uint32_t nonce) override {
    kernel_.launch({static_cast<unsigned>(divide_up(elements.size(), kThreads)), kThreads},
                   payload<Real>(cuda::address(out)), cuda::pointer<Real>(operands), elements.begin,
                   elements.end, nonce);
  }

 private:
  cuda::Kernel<Real*, const Real*, unsigned, unsigned, unsigned> kernel_;
};

}  // namespace

std::unique_ptr<Kernel> make_kernel(Cuda, Device& device, Precision precision) {
  if (precision == Precision::f32) return std::make_unique<CudaKernel<float>>(device);
  return std::make_unique<CudaKernel<double>>(device);
}

}  // namespace twinbench::fill::math
