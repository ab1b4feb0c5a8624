// The bug: the whole array is launched as one group, which worked while it was small. The driver
// now refuses the launch, nobody looks at the status, and the input comes back as if it were the
// result. The fix: groups of a size that every device takes, and a look at the status.

#include "common.hpp"

const char* const kSource = R"(
kernel void square(global int* values) {
  size_t i = get_global_id(0);
  values[i] *= values[i];
})";

constexpr int kCount = 16384;

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel square = make_kernel(build(gpu.context, kSource), "square");

  int values[kCount];
  for (int i = 0; i < kCount; ++i) values[i] = i;
  cl_mem device_values = make_buffer(gpu.context, sizeof values, values);

  set_arguments(square, device_values);
  if (fixed) {
    CHECK(launch(gpu.queue, square, kCount, 64));
  } else {
    launch(gpu.queue, square, kCount, kCount);
  }

  read_buffer(gpu.queue, device_values, sizeof values, values);
  printf("12 squared is %d\n", values[12]);
}
