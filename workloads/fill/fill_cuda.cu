#include "backends/cuda/launch.hpp"
#include "workloads/common/guard.hpp"
#include "workloads/fill/kernels.hpp"

namespace twinbench::fill {
namespace {

constexpr unsigned kThreads = 256;
constexpr unsigned kLanes = 4;

__global__ void fill_ones(float* out, std::uint64_t begin, std::uint64_t end, std::uint32_t width) {
  const std::uint64_t row = begin + std::uint64_t{blockIdx.x} * width;
  for (std::uint32_t column = threadIdx.y; column < width; column += blockDim.y) {
    if (row + column < end) out[row + column] = 1.0F;
  }
}

__device__ std::uint32_t scramble(std::uint32_t bits) {
  bits = (bits ^ (bits >> 16)) * 0x85EBCA6B;
  bits = (bits ^ (bits >> 13)) * 0xC2B2AE35;
  return bits ^ (bits >> 16);
}

// `begin` and `end` count from `out`, whose first element has the index `base`.
__global__ void __launch_bounds__(kThreads)
    fill_keyed(std::uint32_t* out, std::uint64_t base, std::uint64_t begin, std::uint64_t end,
               std::uint32_t key) {
  const std::uint64_t at =
      (begin / kLanes + std::uint64_t{blockIdx.x} * kThreads + threadIdx.x) * kLanes;
  const std::uint64_t index = base + at;
  const auto low = static_cast<std::uint32_t>(index);
  const auto high = static_cast<std::uint32_t>(index >> 32) * 0x9E3779B1;
  const auto word = [&](unsigned lane) { return scramble((low + lane) ^ high) + key; };
  if (at >= begin && at + kLanes <= end) {
    *reinterpret_cast<uint4*>(out + at) = {word(0), word(1), word(2), word(3)};
    return;
  }
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    if (at + lane >= begin && at + lane < end) out[at + lane] = word(lane);
  }
}

class CudaKernels final : public Kernels {
 public:
  explicit CudaKernels(Device& device) : ones_(device, fill_ones), keyed_(device, fill_keyed) {}

  void enqueue_ones(const Target& target, std::uint32_t width) override {
    const auto rows = static_cast<unsigned>(divide_up(target.elements.size(), width));
    const auto height = static_cast<unsigned>(std::min<std::size_t>(width, ones_.max_group_size()));
    ones_.launch({rows, {1, height}}, payload<float>(cuda::address(target.buffer)),
                 target.elements.begin - target.base, target.elements.end - target.base, width);
  }

  void enqueue_keyed(const Target& target, std::uint32_t key) override {
    const std::uint64_t vectors =
        divide_up(target.elements.end, kLanes) - target.elements.begin / kLanes;
    keyed_.launch({static_cast<unsigned>(divide_up(vectors, kThreads)), kThreads},
                  payload<std::uint32_t>(cuda::address(target.buffer)), target.base,
                  target.elements.begin - target.base, target.elements.end - target.base, key);
  }

 private:
  cuda::KernelOf<fill_ones> ones_;
  cuda::KernelOf<fill_keyed> keyed_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device) {
  return std::make_unique<CudaKernels>(device);
}

}  // namespace twinbench::fill
