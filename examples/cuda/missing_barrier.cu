// The bug: `reduce` halves its partial sums in shared memory with no barrier between the steps, so
// a thread may read a sum that another warp has not finished. It is wrong now and then. The fix: a
// barrier after each step.

#include "common.hpp"

constexpr int kBlock = 256;
constexpr int kBlocks = 8;

__global__ void reduce(const int* values, int* sums, bool fixed) {
  __shared__ int partial[kBlock];
  const int i = threadIdx.x;
  partial[i] = values[blockIdx.x * kBlock + i];
  __syncthreads();
  for (int step = kBlock / 2; step > 0; step /= 2) {
    if (i < step) partial[i] += partial[i + step];
    if (fixed) __syncthreads();
  }
  if (i == 0) sums[blockIdx.x] = partial[0];
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");

  int values[kBlocks * kBlock];
  for (int i = 0; i < kBlocks * kBlock; ++i) values[i] = i + 1;
  int sums[kBlocks];
  const int* device_values = make_buffer(kBlocks * kBlock, values);
  int* device_sums = make_buffer<int>(kBlocks);

  reduce<<<kBlocks, kBlock>>>(device_values, device_sums, fixed);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(sums, device_sums, sizeof sums, cudaMemcpyDeviceToHost));
  int total = 0;
  for (const int sum : sums) total += sum;
  printf("1 + 2 + ... + %d = %d\n", kBlocks * kBlock, total);
}
