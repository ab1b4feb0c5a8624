// The bug: `accumulate` adds into a buffer that nothing has cleared. Fresh memory often holds
// zeros, so the totals are right until the driver hands out memory that was used before.
// The fix: fill the buffer with zeros first.

#include "common.hpp"

constexpr int kDays = 7;
constexpr int kStations = 1024;

__global__ void accumulate(const float* rain, int day, float* totals) {
  const int station = blockIdx.x * blockDim.x + threadIdx.x;
  totals[station] += rain[day * kStations + station];
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");

  float rain[kDays * kStations];
  for (int i = 0; i < kDays * kStations; ++i) rain[i] = 0.5F * (i % 11);
  float totals[kStations];
  const float* device_rain = make_buffer(kDays * kStations, rain);
  float* device_totals = make_buffer<float>(kStations);

  if (fixed) CHECK(cudaMemset(device_totals, 0, sizeof totals));
  for (int day = 0; day < kDays; ++day) {
    accumulate<<<kStations / 64, 64>>>(device_rain, day, device_totals);
    CHECK(cudaGetLastError());
  }

  CHECK(cudaMemcpy(totals, device_totals, sizeof totals, cudaMemcpyDeviceToHost));
  printf("station 0 had %g mm of rain\n", totals[0]);
}
