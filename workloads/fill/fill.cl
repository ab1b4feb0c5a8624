// LANES is the number of words that a work-item stores at once: 4 or 16.

#if LANES == 16
typedef uint16 Words;
#define LANE_NUMBERS (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)
#else
typedef uint4 Words;
#define LANE_NUMBERS (uint4)(0, 1, 2, 3)
#endif

__kernel void fill_ones(__global uchar* buffer, ulong begin, ulong end, uint width) {
  __global float* out = PAYLOAD(float, buffer);
  const ulong row = begin + (ulong)get_global_id(0) * width;
  for (uint column = get_local_id(1); column < width; column += get_local_size(1)) {
    if (row + column < end) out[row + column] = 1.0f;
  }
}

Words scramble(Words bits) {
  bits = (bits ^ (bits >> 16)) * 0x85EBCA6Bu;
  bits = (bits ^ (bits >> 13)) * 0xC2B2AE35u;
  return bits ^ (bits >> 16);
}

// `begin` and `end` count from the payload, whose first element has the index `base`.
__kernel void fill_keyed(__global uchar* buffer, ulong base, ulong begin, ulong end, uint key) {
  __global uint* out = PAYLOAD(uint, buffer);
  const ulong at = (begin / LANES + get_global_id(0)) * LANES;
  const ulong index = base + at;
  const uint high = (uint)(index >> 32) * 0x9E3779B1u;
  if (at >= begin && at + LANES <= end) {
    *(__global Words*)(out + at) = scramble(((uint)index + LANE_NUMBERS) ^ high) + key;
    return;
  }
  for (ulong word = max(at, begin); word < min(at + LANES, end); ++word) {
    out[word] = scramble((Words)((uint)(base + word) ^ high)).s0 + key;
  }
}
