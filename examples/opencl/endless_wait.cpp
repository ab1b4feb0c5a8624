// The bug: the launch waits for a user event, and the host waits for the launch's result before it
// sets that event. The device is idle, yet it looks like a kernel that never ends.
// The fix: set the event before the wait.

#include "common.hpp"

const char* const kSource = R"(
kernel void negate(global int* values) {
  size_t i = get_global_id(0);
  values[i] = -values[i];
})";

constexpr size_t kCount = 1024;

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel negate = make_kernel(build(gpu.context, kSource), "negate");

  int values[kCount];
  for (size_t i = 0; i < kCount; ++i) values[i] = i;
  cl_mem device_values = make_buffer(gpu.context, sizeof values, values);
  cl_int status = CL_SUCCESS;
  cl_event ready = clCreateUserEvent(gpu.context, &status);
  check(status, "clCreateUserEvent");

  set_arguments(negate, device_values);
  CHECK(
      clEnqueueNDRangeKernel(gpu.queue, negate, 1, nullptr, &kCount, nullptr, 1, &ready, nullptr));

  if (fixed) CHECK(clSetUserEventStatus(ready, CL_COMPLETE));
  read_buffer(gpu.queue, device_values, sizeof values, values);
  if (!fixed) CHECK(clSetUserEventStatus(ready, CL_COMPLETE));
  printf("12 negated is %d\n", values[12]);
}
