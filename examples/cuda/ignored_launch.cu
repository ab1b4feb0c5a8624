// The bug: the whole array is launched as one block, which worked while it was small. The runtime
// now refuses the launch, nobody asks for the error, and the input comes back as if it were the
// result. The fix: blocks of a size that every card takes, and a look at the error.

#include "common.hpp"

constexpr int kCount = 16384;

__global__ void square(int* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] *= values[i];
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");

  int values[kCount];
  for (int i = 0; i < kCount; ++i) values[i] = i;
  int* device_values = make_buffer(kCount, values);

  if (fixed) {
    square<<<kCount / 64, 64>>>(device_values);
    CHECK(cudaGetLastError());
  } else {
    square<<<1, kCount>>>(device_values);
  }

  CHECK(cudaMemcpy(values, device_values, sizeof values, cudaMemcpyDeviceToHost));
  printf("12 squared is %d\n", values[12]);
}
