// CUDA's spelling of what this folder's headers use.

#define DEVICE __device__ __forceinline__
#define GLOBAL
#define LOCAL

DEVICE u32 item_id() {
  return threadIdx.x;
}
DEVICE u32 group_id() {
  return blockIdx.x;
}
DEVICE u32 group_size() {
  return blockDim.x;
}
DEVICE u32 group_count() {
  return gridDim.x;
}
DEVICE void group_barrier() {
  __syncthreads();
}
DEVICE void set_bits_atomically(u32* word, u32 bits) {
  atomicOr(word, bits);
}
DEVICE float rough_divide(float a, float b) {
  return __fdividef(a, b);
}
DEVICE float rough_power(float base, float exponent) {
  return __powf(base, exponent);
}
