#pragma once

#include "workloads/arithmetic/generated/device/bursts.h"
#include "workloads/arithmetic/generated/matrix_units/device/instructions.h"
#include "workloads/audit/device/hash.h"

// Each maker's instructions in one shape: STEP(x, y, sums) adds products over 32 bytes of each
// operand, which repeats a lane's 8. No code here knows which lane holds what.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OF_16(Type, x) as_##Type((ulong2)(x))
#define OF_32(Type, x) as_##Type((ulong4)(x))

#if defined(__gfx90a__) || defined(__gfx942__) || defined(__gfx950__)
#define SUMS 4
#define MFMA(shape, x, y, sums) __builtin_amdgcn_mfma_##shape(x, y, sums, 0, 0, 0)
#define F16_STEP(x, y, sums) MFMA(f32_16x16x16f16, as_half4(x), as_half4(y), sums)
#define BF16_STEP(x, y, sums) MFMA(f32_16x16x16bf16_1k, as_short4(x), as_short4(y), sums)
#ifdef __gfx90a__
#define I8_HALF(x, y, sums) MFMA(i32_16x16x16i8, (i32)(x), (i32)(y), sums)
#define I8_STEP(x, y, sums) I8_HALF((x) >> 32, (y) >> 32, I8_HALF(x, y, sums))
#else
#define I8_STEP(x, y, sums) MFMA(i32_16x16x32_i8, (i64)(x), (i64)(y), sums)
#endif

#elif defined(__AMDGCN__)
#define SUMS 8
#ifdef __GFX11__
#define WMMA(name) __builtin_amdgcn_wmma_##name##_w32
#define HALVES(x) OF_32(half16, x)
#define SHORTS(x) OF_32(short16, x)
#define BYTES(x) OF_16(int4, x)
#else
#define WMMA(name) __builtin_amdgcn_wmma_##name##_w32_gfx12
#define HALVES(x) OF_16(half8, x)
#define SHORTS(x) OF_16(short8, x)
#define BYTES(x) as_int2(x)
#endif
#define F16_STEP(x, y, sums) WMMA(f32_16x16x16_f16)(HALVES(x), HALVES(y), sums)
#define BF16_STEP(x, y, sums) WMMA(f32_16x16x16_bf16)(SHORTS(x), SHORTS(y), sums)
#define I8_HALF(x, y, sums) WMMA(i32_16x16x16_iu8)(true, BYTES(x), true, BYTES(y), sums, false)
#define I8_STEP(x, y, sums) I8_HALF(x, y, I8_HALF(y, x, sums))

#else  // Intel, whose older compilers leave these undeclared
#define SUMS 8
#define SUB_GROUPS __attribute__((intel_reqd_sub_group_size(MATRIX_LANES)))
#if MATRIX_LANES == 8
#define Rows int8
#define ROWS(x) OF_32(int8, x)
#else
#define Rows short8
#define ROWS(x) OF_16(short8, x)
#endif
__attribute__((overloadable)) float8 intel_sub_group_f16_f16_matrix_mad_k16(Rows, int8, float8);
__attribute__((overloadable)) float8 intel_sub_group_bf16_bf16_matrix_mad_k16(Rows, int8, float8);
__attribute__((overloadable)) int8 intel_sub_group_i8_i8_matrix_mad_k32(Rows, int8, int8);
#define DPAS(name, x, y, sums) intel_sub_group_##name(ROWS(x), OF_32(int8, y), sums)
#define F16_STEP(x, y, sums) DPAS(f16_f16_matrix_mad_k16, x, y, sums)
#define BF16_STEP(x, y, sums) DPAS(bf16_bf16_matrix_mad_k16, x, y, sums)
#define I8_STEP(x, y, sums) DPAS(i8_i8_matrix_mad_k32, x, y, sums)
#endif

#ifndef SUB_GROUPS
#define SUB_GROUPS
#endif
#define WITH_COUNT(type, count) type##count
#define SUMS_OF(type, count) WITH_COUNT(type, count)

// a times c, plus b times c. The low word is the lane's first sum. The high one is a hash of how
// the others differ from it, and so 0 if none does.
#define MULTIPLY(name, type, STEP)                                                                 \
  DEVICE u64 name(u64 a, u64 b, u64 c) {                                                           \
    union {                                                                                        \
      SUMS_OF(type, SUMS) all;                                                                     \
      u32 each[SUMS];                                                                              \
    } sums;                                                                                        \
    sums.all = 0;                                                                                  \
    sums.all = STEP(a, c, sums.all);                                                               \
    sums.all = STEP(b, c, sums.all);                                                               \
    u32 hash = 0;                                                                                  \
    UNROLL for (u32 at = 1; at < SUMS; ++at) hash = scramble(hash) + sums.each[at] - sums.each[0]; \
    return (u64)hash << 32 | sums.each[0];                                                         \
  }
MULTIPLY(multiply_f16, float, F16_STEP)
MULTIPLY(multiply_bf16, float, BF16_STEP)
MULTIPLY(multiply_i8, int, I8_STEP)

// `instruction` is a row of the table.
DEVICE u64 execute(u32 instruction, u64 a, u64 b, u64 c, Burst* burst, volatile GLOBAL u64* cell,
                   volatile LOCAL u64* local_cell) {
  u32 row = 0;
#define EXECUTE(group, name, function) \
  if (instruction == row++) return function(a, b, c);
  MATRIX_INSTRUCTIONS(EXECUTE)
  return 0;
}
