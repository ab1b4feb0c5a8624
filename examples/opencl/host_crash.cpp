// The bug: `find` answers UINT_MAX when no item has the code, and the host uses that as an index.
// The crash comes right after a read from the device, so it looks like the driver's. The fix: test
// for "not found".

#include "common.hpp"

const char* const kSource = R"(
kernel void find(global const uint* codes, uint wanted, global uint* place) {
  uint i = get_global_id(0);
  if (codes[i] == wanted) atomic_min(place, i);
})";

constexpr int kCount = 1024;
cl_uint codes[kCount];
double prices[kCount];

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel find = make_kernel(build(gpu.context, kSource), "find");

  for (int i = 0; i < kCount; ++i) {
    codes[i] = 10 * i;
    prices[i] = 0.25 * i;
  }
  const cl_uint wanted = 4711;
  cl_uint place = CL_UINT_MAX;
  cl_mem device_codes = make_buffer(gpu.context, sizeof codes, codes);
  cl_mem device_place = make_buffer(gpu.context, sizeof place, &place);

  set_arguments(find, device_codes, wanted, device_place);
  CHECK(launch(gpu.queue, find, kCount));
  read_buffer(gpu.queue, device_place, sizeof place, &place);

  if (fixed && place == CL_UINT_MAX) {
    printf("there is no item %u\n", wanted);
    return 0;
  }
  printf("item %u costs %.2f\n", wanted, prices[place]);
}
