// No bug, but the input is seeded from the clock. No two runs do the same work, so a wrong result
// could not be told from a different question.
// The fix: a fixed seed.

#include <ctime>

#include "common.hpp"

constexpr int kCount = 4096;

__global__ void throw_darts(const int2* darts, int* inside) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  inside[i] = darts[i].x * darts[i].x + darts[i].y * darts[i].y < 10000 * 10000;
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");

  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  srandom(fixed ? 1 : now.tv_nsec);

  int2 darts[kCount];
  for (int2& dart : darts) {
    dart.x = random() % 10000;
    dart.y = random() % 10000;
  }
  int inside[kCount];
  const int2* device_darts = make_buffer(kCount, darts);
  int* device_inside = make_buffer<int>(kCount);

  throw_darts<<<kCount / 64, 64>>>(device_darts, device_inside);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(inside, device_inside, sizeof inside, cudaMemcpyDeviceToHost));
  int hits = 0;
  for (const int hit : inside) hits += hit;
  printf("pi is about %.3f\n", 4.0 * hits / kCount);
}
