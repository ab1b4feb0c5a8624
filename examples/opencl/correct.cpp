// No bug: `fill` numbers a buffer and `scramble` hashes it, in whole numbers. Every healthy device
// prints the same checksum, so one that does not is at fault.

#include "common.hpp"

const char* const kSource = R"(
kernel void fill(global uint* keys) {
  keys[get_global_id(0)] = get_global_id(0);
}

kernel void scramble(global const uint* keys, global uint* hashes) {
  size_t i = get_global_id(0);
  uint hash = keys[i];
  for (int turn = 0; turn < 4; ++turn) hash = (hash ^ (hash >> 15)) * 0x2C1B3C6Du + 1;
  hashes[i] = hash;
})";

constexpr int kCount = 4096;

int main() {
  const Gpu gpu = open_gpu();
  cl_program program = build(gpu.context, kSource);
  cl_kernel fill = make_kernel(program, "fill");
  cl_kernel scramble = make_kernel(program, "scramble");

  cl_uint hashes[kCount];
  cl_mem device_keys = make_buffer(gpu.context, sizeof hashes);
  cl_mem device_hashes = make_buffer(gpu.context, sizeof hashes);
  const cl_uint unwritten = 0xA5A5A5A5;  // stands out in a debugger
  CHECK(clEnqueueFillBuffer(gpu.queue, device_hashes, &unwritten, sizeof unwritten, 0,
                            sizeof hashes, 0, nullptr, nullptr));

  set_arguments(fill, device_keys);
  CHECK(launch(gpu.queue, fill, kCount, 64));
  set_arguments(scramble, device_keys, device_hashes);
  CHECK(launch(gpu.queue, scramble, kCount, 64));

  read_buffer(gpu.queue, device_hashes, sizeof hashes, hashes);
  cl_uint checksum = 0;
  for (const cl_uint hash : hashes) checksum = checksum * 31 + hash;
  printf("the checksum is %08x\n", checksum);
}
