#include <cub/block/block_reduce.cuh>

#include "backends/cuda/launch.hpp"
#include "workloads/common/digest_kernel.hpp"
#include "workloads/common/guard.hpp"

namespace twinbench {
namespace {

constexpr int kThreads = 256;
constexpr int kVectorsPerBlock = kDigestBlockBytes / sizeof(uint4);

__device__ std::uint64_t weighted(std::uint32_t word, std::uint32_t index) {
  const std::uint32_t spread = index * 0x9E3779B1;
  return std::uint64_t{word} * ((spread ^ (spread >> 15)) | 1);
}

__global__ void __launch_bounds__(kThreads)
    digest_vectors(const uint4* vectors, DigestRecord* records, std::uint64_t begin,
                   std::uint64_t end, std::uint32_t key, std::uint32_t nonce, bool starts) {
  std::uint64_t digest = 0;
  std::uint64_t count = 0;
#pragma unroll 4
  for (std::uint64_t at = begin + blockIdx.x * kThreads + threadIdx.x; at < end;
       at += gridDim.x * kThreads) {
    const uint4 words = vectors[at];
    const auto index = static_cast<std::uint32_t>(at * 4);
    digest += weighted(words.x - key, index) + weighted(words.y - key, index + 1) +
              weighted(words.z - key, index + 2) + weighted(words.w - key, index + 3);
    ++count;
  }
  using Reduce = cub::BlockReduce<std::uint64_t, kThreads>;
  __shared__ Reduce::TempStorage digests, counts;
  digest = Reduce(digests).Sum(digest);
  count = Reduce(counts).Sum(count);
  if (threadIdx.x == 0) {
    DigestRecord& record = records[blockIdx.x];
    if (starts) record = {0, 0, nonce};
    record.digest += digest;
    record.blocks += static_cast<std::uint32_t>(count / kVectorsPerBlock);
  }
}

class CudaDigestKernel final : public DigestKernel {
 public:
  explicit CudaDigestKernel(Device& device) : kernel_(device, digest_vectors) {}

  void enqueue(const DigestLaunch& launch) override {
    kernel_.launch({launch.groups, kThreads}, payload<uint4>(cuda::address(launch.words)),
                   payload<DigestRecord>(cuda::address(launch.records)),
                   launch.blocks.begin * kVectorsPerBlock, launch.blocks.end * kVectorsPerBlock,
                   launch.key, launch.nonce, launch.starts);
  }

 private:
  cuda::KernelOf<digest_vectors> kernel_;
};

}  // namespace

std::unique_ptr<DigestKernel> make_digest_kernel(Cuda, Device& device) {
  return std::make_unique<CudaDigestKernel>(device);
}

}  // namespace twinbench
