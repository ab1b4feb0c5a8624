// The bug: 1,000 threads are rounded up to 1,024, a whole number of blocks, and the 24 extra ones
// write past the buffer. They land in the allocator's padding, so nothing shows until a size
// changes. The fix: threads past the end return.

#include "common.hpp"

constexpr int kCount = 1000;
constexpr int kBlock = 64;

__global__ void scale(const float* x, float* y, int count, bool fixed) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (fixed && i >= count) return;
  y[i] = 2.5F * x[i] + 1.0F;
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");

  float x[kCount];
  for (int i = 0; i < kCount; ++i) x[i] = i;
  float y[kCount];
  const float* device_x = make_buffer(kCount, x);
  float* device_y = make_buffer<float>(kCount);

  const int blocks = (kCount + kBlock - 1) / kBlock;
  scale<<<blocks, kBlock>>>(device_x, device_y, kCount, fixed);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(y, device_y, sizeof y, cudaMemcpyDeviceToHost));
  printf("the last value is %g\n", y[kCount - 1]);
}
