#pragma once

#include "workloads/arithmetic/generated/device/records.h"

// Drawing operands and finding an instruction take far longer than running it, and a defect may
// show for one operand in a million. So a step can run its instruction on many variants of its
// operands, which keep their signs and exponents. Variant 0 is the operands themselves.

typedef struct {
  u32 variants;
  u32 stride;
  u64 mask;  // the bits that vary
  u32 sum;   // of the results
} Burst;

DEVICE u64 varying_bits(OperandFormat format) {
  const u64 bits = ~(u64)0 >> (64 - format.other_bits);
  return format.exponent_bits + format.other_bits == 15 ? bits << 16 | bits : bits;
}

DEVICE u64 twist_of(const Burst* burst, u32 variant) {
  const u32 bits = variant * burst->stride;
  return ((u64)bits << 32 | bits) & burst->mask;
}

// Runs a statement that sets `result` from a, b and c, last on variant 0. The loop ends on any
// count out of range, so that a lane that counts wrongly cannot hang the device.
#define FOR_EACH_VARIANT(...)                                                                  \
  {                                                                                            \
    const u64 given_a = a, given_b = b, given_c = c;                                           \
    u32 variant = burst->variants - 1;                                                         \
    _Pragma("unroll 1") do {                                                                   \
      const u64 twist = twist_of(burst, variant);                                              \
      a = given_a ^ twist, b = given_b ^ twist, c = given_c ^ twist;                           \
      __VA_ARGS__;                                                                             \
      burst->sum = burst->sum * 0x9E3779B1u + (u32)result + (u32)((u64)result >> 32) * 0x2F9u; \
    }                                                                                          \
    while (--variant < burst->variants)                                                        \
      ;                                                                                        \
  }
