// No bug, but the input is seeded from the clock. No two runs do the same work, so a wrong result
// could not be told from a different question.
// The fix: a fixed seed.

#include <ctime>

#include "common.hpp"

const char* const kSource = R"(
kernel void throw_darts(global const int2* darts, global int* inside) {
  size_t i = get_global_id(0);
  inside[i] = darts[i].x * darts[i].x + darts[i].y * darts[i].y < 10000 * 10000;
})";

constexpr int kCount = 4096;

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel throw_darts = make_kernel(build(gpu.context, kSource), "throw_darts");

  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  srand(fixed ? 1 : now.tv_nsec);

  int darts[2 * kCount];
  for (int& coordinate : darts) coordinate = rand() % 10000;
  int inside[kCount];
  cl_mem device_darts = make_buffer(gpu.context, sizeof darts, darts);
  cl_mem device_inside = make_buffer(gpu.context, sizeof inside);

  set_arguments(throw_darts, device_darts, device_inside);
  CHECK(launch(gpu.queue, throw_darts, kCount));

  read_buffer(gpu.queue, device_inside, sizeof inside, inside);
  int hits = 0;
  for (const int hit : inside) hits += hit;
  printf("pi is about %.3f\n", 4.0 * hits / kCount);
}
