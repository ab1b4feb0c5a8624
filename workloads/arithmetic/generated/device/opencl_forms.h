#pragma once

#include "workloads/arithmetic/generated/device/bursts.h"
#include "workloads/arithmetic/generated/device/opencl_instructions.h"

// The words that opencl_instructions.h uses.

#define WA ((u32)a)
#define WB ((u32)b)
#define WC ((u32)c)
#define FA as_float(WA)
#define FB as_float(WB)
#define FC as_float(WC)
#define DA as_double(a)
#define DB as_double(b)
#define DC as_double(c)
#define HA as_half2(WA)
#define HB as_half2(WB)
#define HC as_half2(WC)

// A processor traps on a division by 0, and on one by -1 that overflows.
#define SAFE_DIVISOR(S, y) ((S)(y) == 0 || (S)(y) == -1 ? 1 : (S)(y))
#define TO_HALF(store) (store(FA, 0, (half*)&half_bits), half_bits)
#define FROM_HALF (half_bits = (u16)a, as_uint(vload_half(0, (const half*)&half_bits)))

// Each starts with a in its cell. A load or store takes the upper half's first bytes if c is odd.
#define HALF_CHOSEN(SPACE, Type, place) \
  *(volatile SPACE Type*)((volatile SPACE u32*)(place) + (c & 1))
#define LOAD_AS(SPACE, Type, place) (*(place) = a, (u32)HALF_CHOSEN(SPACE, Type, place))
#define STORE_AS(SPACE, Type, place) \
  (*(place) = a, HALF_CHOSEN(SPACE, Type, place) = (Type)b, *(place))
// The new value, spoiled if the old one was not a.
#define ATOMIC(SPACE, Type, operation, place)                     \
  (atomic_xchg((volatile SPACE u32*)(place), WA),                 \
   old = (u32)operation((volatile SPACE Type*)(place), (Type)WB), \
   atomic_xchg((volatile SPACE u32*)(place), 0u) ^ old ^ WA)

#define IF_ANY(expression) expression
#define IF_FLOATS(expression) expression
#if HAS_F64
#define IF_DOUBLES(expression) expression
#else
#define IF_DOUBLES(expression) 0
#endif
#if HAS_F16
#define IF_HALVES(expression) expression
#else
#define IF_HALVES(expression) 0
#endif

DEVICE u64 execute_once(u32 instruction, u64 a, u64 b, u64 c, volatile GLOBAL u64* cell,
                        volatile LOCAL u64* local_cell) {
  enum { kFirstRow = __COUNTER__ + 1 };
  u64 result = 0;
  u32 old;
  u16 half_bits;
#define EXECUTE(group, needs, name, expression) \
  case __COUNTER__ - kFirstRow:                 \
    result = IF_##needs((expression));          \
    break;
  // Two, since Mesa nests the cases and its llvmpipe goes wrong below a depth of 80.
  switch (instruction) { OPENCL_ON_REALS(EXECUTE) }
  switch (instruction) { OPENCL_ON_WHOLE_NUMBERS(EXECUTE) }
  return result;
}

// `instruction` is a row of the table. One loop serves all, which a compiler builds much sooner.
DEVICE u64 execute(u32 instruction, u64 a, u64 b, u64 c, Burst* burst, volatile GLOBAL u64* cell,
                   volatile LOCAL u64* local_cell) {
  u64 result;
  FOR_EACH_VARIANT(result = execute_once(instruction, a, b, c, cell, local_cell))
  return result;
}
