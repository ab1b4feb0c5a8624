// No bug: `fill` numbers a buffer and `scramble` hashes it, in whole numbers. Every healthy device
// prints the same checksum, so one that does not is at fault.

#include "common.hpp"

constexpr int kCount = 4096;

__global__ void fill(unsigned* keys) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  keys[i] = i;
}

__global__ void scramble(const unsigned* keys, unsigned* hashes) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned hash = keys[i];
  for (int turn = 0; turn < 4; ++turn) hash = (hash ^ (hash >> 15)) * 0x2C1B3C6DU + 1;
  hashes[i] = hash;
}

int main() {
  unsigned hashes[kCount];
  unsigned* device_keys = make_buffer<unsigned>(kCount);
  unsigned* device_hashes = make_buffer<unsigned>(kCount);
  CHECK(cudaMemset(device_hashes, 0xA5, sizeof hashes));  // stands out in a debugger

  fill<<<kCount / 64, 64>>>(device_keys);
  CHECK(cudaGetLastError());
  scramble<<<kCount / 64, 64>>>(device_keys, device_hashes);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(hashes, device_hashes, sizeof hashes, cudaMemcpyDeviceToHost));
  unsigned checksum = 0;
  for (const unsigned hash : hashes) checksum = checksum * 31 + hash;
  printf("the checksum is %08x\n", checksum);
}
