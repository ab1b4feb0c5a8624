// The bug: `accumulate` adds into a buffer that nothing has cleared. Fresh memory often holds
// zeros, so the totals are right until the driver hands out memory that was used before.
// The fix: fill the buffer with zeros first.

#include "common.hpp"

const char* const kSource = R"(
kernel void accumulate(global const float* rain, int day, global float* totals) {
  size_t station = get_global_id(0);
  totals[station] += rain[day * get_global_size(0) + station];
})";

constexpr int kDays = 7;
constexpr int kStations = 1024;

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel accumulate = make_kernel(build(gpu.context, kSource), "accumulate");

  float rain[kDays * kStations];
  for (int i = 0; i < kDays * kStations; ++i) rain[i] = 0.5F * (i % 11);
  float totals[kStations];
  cl_mem device_rain = make_buffer(gpu.context, sizeof rain, rain);
  cl_mem device_totals = make_buffer(gpu.context, sizeof totals);

  if (fixed) {
    const float zero = 0;
    CHECK(clEnqueueFillBuffer(gpu.queue, device_totals, &zero, sizeof zero, 0, sizeof totals, 0,
                              nullptr, nullptr));
  }
  for (int day = 0; day < kDays; ++day) {
    set_arguments(accumulate, device_rain, day, device_totals);
    CHECK(launch(gpu.queue, accumulate, kStations));
  }

  read_buffer(gpu.queue, device_totals, sizeof totals, totals);
  printf("station 0 had %g mm of rain\n", totals[0]);
}
