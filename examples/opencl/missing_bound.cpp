// The bug: 1,000 items are rounded up to 1,024, a whole number of groups, and the 24 extra ones
// write past the buffer. They land in the allocator's padding, so nothing shows until a size
// changes. The fix: items past the end return.

#include "common.hpp"

const char* const kSource = R"(
kernel void scale(global const float* x, global float* y, int count) {
  int i = get_global_id(0);
#ifdef FIXED
  if (i >= count) return;
#endif
  y[i] = 2.5f * x[i] + 1.0f;
})";

constexpr int kCount = 1000;
constexpr int kGroup = 64;

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel scale = make_kernel(build(gpu.context, kSource, fixed ? "-DFIXED" : ""), "scale");

  float x[kCount];
  for (int i = 0; i < kCount; ++i) x[i] = i;
  float y[kCount];
  cl_mem device_x = make_buffer(gpu.context, sizeof x, x);
  cl_mem device_y = make_buffer(gpu.context, sizeof y);

  const int groups = (kCount + kGroup - 1) / kGroup;
  set_arguments(scale, device_x, device_y, kCount);
  CHECK(launch(gpu.queue, scale, groups * kGroup, kGroup));

  read_buffer(gpu.queue, device_y, sizeof y, y);
  printf("the last value is %g\n", y[kCount - 1]);
}
