#pragma once

#include "backends/matrix/formats.h"

// Device code for NVIDIA's tensor cores, the same through CUDA and OpenCL, and the bits of their
// operands.

// A whole number that the format holds exactly, for any format but kF64.
DEVICE u32 entry_bits(u32 format, i32 value) {
  const u32 bits = as_uint((float)value);
  // The narrower exponents have another bias, which zero must not get.
  const u32 magnitude = bits & 0x7FFFFFFFu;
  if (format == kI8) return (u32)value & 0xFF;
  if (format == kBf16) return bits >> 16;
  if (format == kF16)
    return value == 0 ? 0 : (bits >> 31 << 15) | ((magnitude >> 13) - (112 << 10));
  if (format == kF8) return value == 0 ? 0 : (bits >> 31 << 7) | ((magnitude >> 20) - (120 << 3));
  return bits;
}

#if PTX_LEVEL >= 75

#define MMA_16X8(shape_and_types)                                       \
  asm volatile("mma.sync.aligned." shape_and_types                      \
               " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])         \
               : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1))

// A warp adds A times B transposed to the 16 x 8 sums in `c`. A has 16 rows of 8 words, and B
// has 8. Lane 4g + t holds:
//   a0, a2 and a1, a3    words t and t + 4 of A's rows g and g + 8
//   b0, b1               words t and t + 4 of B's row g
//   c[0, 1] and c[2, 3]  the bits of columns 2t and 2t + 1, in the rows g and g + 8
// `format` is a constant other than kF64, at or above its tensor_level.
DEVICE void multiply_tiles(u32 format, u32* c, u32 a0, u32 a1, u32 a2, u32 a3, u32 b0, u32 b1) {
#if PTX_LEVEL >= 80
  if (format == kBf16) MMA_16X8("m16n8k16.row.col.f32.bf16.bf16.f32");
  if (format == kF16) MMA_16X8("m16n8k16.row.col.f32.f16.f16.f32");
  if (format == kTf32) MMA_16X8("m16n8k8.row.col.f32.tf32.tf32.f32");
  if (format == kI8) MMA_16X8("m16n8k32.row.col.s32.s8.s8.s32");
#else
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%8}, "
      "{%0,%1,%2,%3};"
      "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%6,%7}, {%9}, "
      "{%0,%1,%2,%3};"
      : "+r"(c[0]), "+r"(c[1]), "+r"(c[2]), "+r"(c[3])
      : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
#endif
#if PTX_LEVEL >= 89
  if (format == kF8) MMA_16X8("m16n8k32.row.col.f32.e4m3.e4m3.f32");
#endif
}

#endif
#if PTX_LEVEL >= 80

// The same for doubles, where A and B have 8 rows of 4, and lane 4g + t holds entry t of each row
// g.
DEVICE void multiply_double_tiles(double* c, double a, double b) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
               : "+d"(c[0]), "+d"(c[1])
               : "d"(a), "d"(b));
}

// Two of those, one above the other, which Hopper does twice as quickly in one instruction.
DEVICE void multiply_tall_double_tiles(double* c, double upper_a, double lower_a, double b) {
#if PTX_LEVEL >= 90
  asm volatile(
      "mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, "
      "{%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(upper_a), "d"(lower_a), "d"(b));
#else
  multiply_double_tiles(c, upper_a, b);
  multiply_double_tiles(c + 2, lower_a, b);
#endif
}

#endif
