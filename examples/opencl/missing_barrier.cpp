// The bug: `reduce` halves its partial sums in local memory with no barrier between the steps, so
// an item may read a sum that its neighbour has not finished. A GPU is wrong now and then; a CPU is
// often wrong in the same way every time.
// The fix: a barrier after each step.

#include "common.hpp"

const char* const kSource = R"(
kernel void reduce(global const int* values, global int* sums) {
  local int partial[256];
  int i = get_local_id(0);
  partial[i] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = 128; step > 0; step /= 2) {
    if (i < step) partial[i] += partial[i + step];
#ifdef FIXED
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
  if (i == 0) sums[get_group_id(0)] = partial[0];
})";

constexpr int kGroup = 256;
constexpr int kGroups = 8;

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel reduce = make_kernel(build(gpu.context, kSource, fixed ? "-DFIXED" : ""), "reduce");

  int values[kGroups * kGroup];
  for (int i = 0; i < kGroups * kGroup; ++i) values[i] = i + 1;
  int sums[kGroups];
  cl_mem device_values = make_buffer(gpu.context, sizeof values, values);
  cl_mem device_sums = make_buffer(gpu.context, sizeof sums);

  set_arguments(reduce, device_values, device_sums);
  CHECK(launch(gpu.queue, reduce, kGroups * kGroup, kGroup));

  read_buffer(gpu.queue, device_sums, sizeof sums, sums);
  int total = 0;
  for (const int sum : sums) total += sum;
  printf("1 + 2 + ... + %d = %d\n", kGroups * kGroup, total);
}
