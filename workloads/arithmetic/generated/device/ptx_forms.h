#pragma once

#include "workloads/arithmetic/generated/device/bursts.h"
#include "workloads/arithmetic/generated/device/ptx_instructions.h"

// How each of NVIDIA's instructions gets its operands. A form is named for its result and then its
// operands: H, W and L have 16, 32 and 64 bits. Inline PTX, since a compiler may replace anything
// else.

#define H_TYPE u16
#define W_TYPE u32
#define L_TYPE u64
#define H_IN(value) "h"((u16)(value))
#define W_IN(value) "r"((u32)(value))
#define L_IN(value) "l"((u64)(value))
#define H_OUT "=h"
#define W_OUT "=r"
#define L_OUT "=l"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are texts and operands of asm
#define PTX(R, text, first, second, third)                                        \
  {                                                                               \
    R##_TYPE result;                                                              \
    FOR_EACH_VARIANT(asm volatile(text : R##_OUT(result) : first, second, third)) \
    return result;                                                                \
  }
#define ONE(R, A, name) PTX(R, name " %0, %1;", A##_IN(a), W_IN(0), W_IN(0))
#define TWO(R, A, name) PTX(R, name " %0, %1, %2;", A##_IN(a), A##_IN(b), W_IN(0))
#define THREE(R, name) PTX(R, name " %0, %1, %2, %3;", R##_IN(a), R##_IN(b), R##_IN(c))

#define W_W(name) ONE(W, W, name)
#define W_H(name) ONE(W, H, name)
#define W_L(name) ONE(W, L, name)
#define H_W(name) ONE(H, W, name)
#define L_W(name) ONE(L, W, name)
#define L_L(name) ONE(L, L, name)
#define W_WW(name) TWO(W, W, name)
#define H_WW(name) TWO(H, W, name)
#define L_WW(name) TWO(L, W, name)
#define L_LL(name) TWO(L, L, name)
#define H_HHH(name) THREE(H, name)
#define W_WWW(name) THREE(W, name)
#define L_LLL(name) THREE(L, name)
#define SHIFT_W(name) PTX(W, name " %0, %1, %2;", W_IN(a), W_IN(b & 31), W_IN(0))
#define SHIFT_L(name) PTX(L, name " %0, %1, %2;", L_IN(a), W_IN(b & 63), W_IN(0))
#define MAJORITY(name) PTX(W, name " %0, %1, %2, %3, 0xE8;", W_IN(a), W_IN(b), W_IN(c))

// c if the comparison holds, and else a.
#define SELECT(R, name, type)                                                               \
  PTX(R, "{.reg .pred p;\n" name " p, %1, %2;\nselp." type " %0, %3, %1, p;\n}", R##_IN(a), \
      R##_IN(b), R##_IN(c))
#define SELECT_H(name) SELECT(H, name, "b16")
#define SELECT_W(name) SELECT(W, name, "b32")
#define SELECT_F32(name) SELECT(W, name, "f32")
#define SELECT_L(name) SELECT(L, name, "b64")

#define SHUFFLE(name) PTX(W, name " %0, %1, %2, 31, -1;", W_IN(a), W_IN(b & 31), W_IN(0))
#define SHUFFLE_UP(name) PTX(W, name " %0, %1, %2, 0, -1;", W_IN(a), W_IN(b & 31), W_IN(0))
#define BALLOT(name)                                                                            \
  PTX(W, "{.reg .pred p;\nsetp.ne.u32 p, %1, 0;\n" name " %0, p, -1;\n}", W_IN(a & 1), W_IN(0), \
      W_IN(0))
#define VOTE(name)                                                                              \
  PTX(W, "{.reg .pred p;\nsetp.ne.u32 p, %1, 0;\n" name " p, p, -1;\nselp.b32 %0, 1, 0, p;\n}", \
      W_IN(a & 255), W_IN(0), W_IN(0))
#define MATCH(name) PTX(W, name " %0, %1, -1;", W_IN(a & 7), W_IN(0), W_IN(0))
#define REDUCE(name) PTX(W, name " %0, %1, -1;", W_IN(a), W_IN(0), W_IN(0))

// Each starts with a in its cell. A load or store takes the upper half's first bytes if c is odd.
#define GLOBAL_CELL_AT(offset) "l"((u64)cell + (offset))
#define LOCAL_CELL_AT(offset) "r"(local_address(local_cell) + (offset))
#define HALF_CHOSEN (((u32)c & 1) * 4)

#define LOAD_FROM(name, place, address)                                  \
  {                                                                      \
    u32 result;                                                          \
    *place = a;                                                          \
    asm volatile(name " %0, [%1];" : "=r"(result) : address : "memory"); \
    return result;                                                       \
  }
#define STORE_TO(name, place, address)                               \
  {                                                                  \
    *place = a;                                                      \
    asm volatile(name " [%0], %1;" : : address, W_IN(b) : "memory"); \
    return *place;                                                   \
  }
// The new value, spoiled if the old one was not a.
#define ATOMIC_ON(R, name, place, address)                                              \
  {                                                                                     \
    R##_TYPE old;                                                                       \
    *place = a;                                                                         \
    asm volatile(name " %0, [%1], %2;" : R##_OUT(old) : address, R##_IN(b) : "memory"); \
    return (R##_TYPE)(*place ^ old ^ a);                                                \
  }
#define LOAD_GLOBAL_CELL(name) LOAD_FROM(name, cell, GLOBAL_CELL_AT(HALF_CHOSEN))
#define LOAD_LOCAL_CELL(name) LOAD_FROM(name, local_cell, LOCAL_CELL_AT(HALF_CHOSEN))
#define STORE_GLOBAL_CELL(name) STORE_TO(name, cell, GLOBAL_CELL_AT(HALF_CHOSEN))
#define STORE_LOCAL_CELL(name) STORE_TO(name, local_cell, LOCAL_CELL_AT(HALF_CHOSEN))
#define ATOMIC_GLOBAL_CELL(name) ATOMIC_ON(W, name, cell, GLOBAL_CELL_AT(0))
#define ATOMIC_LOCAL_CELL(name) ATOMIC_ON(W, name, local_cell, LOCAL_CELL_AT(0))
#define WIDE_ATOMIC(name) ATOMIC_ON(L, name, cell, GLOBAL_CELL_AT(0))
#define REDUCTION(name) STORE_TO(name, cell, GLOBAL_CELL_AT(0))

// A warp multiplies A, of a and b, by B, of c. Then it adds the same with a and b exchanged, so
// that the sums have something to add to. A lane returns two of its four sums, as b chooses.
#define LOW(pair) W_IN(pair)
#define HIGH(pair) W_IN((pair) >> 32)
#define FOUR_SUMS "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3])
#define PAIR_OF(low, high) ((u64)(high) << 32 | (low))
#define TWO_OF_FOUR ((b & 1) != 0 ? PAIR_OF(d[2], d[3]) : PAIR_OF(d[0], d[1]))
#define TILE(name, x, y)                                                     \
  asm volatile(name " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" \
               : FOUR_SUMS                                                   \
               : LOW(x), HIGH(x), LOW(y), HIGH(y), LOW(c), HIGH(c));
#define SHORT_TILE(name, x, word)                                   \
  asm volatile(name " {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" \
               : FOUR_SUMS                                          \
               : LOW(x), HIGH(x), word);
#define TILE_OF_HALVES(name, x, y)                               \
  asm volatile(name " {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};" \
               : "+r"(d[0]), "+r"(d[1])                          \
               : LOW(x), HIGH(x), LOW(y), HIGH(y), LOW(c), HIGH(c));
#define TILE_OF_DOUBLES(name, x)                     \
  asm volatile(name " {%0,%1}, {%2}, {%3}, {%0,%1};" \
               : "+d"(d[0]), "+d"(d[1])              \
               : "d"(as_double(x)), "d"(as_double(c)));
#define SUMS(Sum, products, result) \
  {                                 \
    Sum d[4] = {0};                 \
    products;                       \
    return result;                  \
  }
#define TILES(name) SUMS(u32, TILE(name, a, b) TILE(name, b, a), TWO_OF_FOUR)
#define SHORT_TILES(name) \
  SUMS(u32, SHORT_TILE(name, a, LOW(c)) SHORT_TILE(name, b, HIGH(c)), TWO_OF_FOUR)
#define TILES_OF_HALVES(name) \
  SUMS(u32, TILE_OF_HALVES(name, a, b) TILE_OF_HALVES(name, b, a), PAIR_OF(d[0], d[1]))
#define TILES_OF_DOUBLES(name)                                    \
  SUMS(double, TILE_OF_DOUBLES(name, a) TILE_OF_DOUBLES(name, b), \
       as_ulong((b & 1) != 0 ? d[1] : d[0]))

// Each lane has a row of 16 bytes, which a and b fill. It returns half of what it gets, as c
// chooses.
#define LOCAL_ROW "r"(local_address(local_cell) & ~15u)
#define HALF_OF_ROW "r"(local_address(local_cell) / 16 * 16 + 2 * HALF_CHOSEN)
#define WHOLE_WARP "\nbar.warp.sync -1;\n"
#define LOAD_ROWS(name)                                                                       \
  SUMS(u32,                                                                                   \
       asm volatile("st.shared.v2.b64 [%4], {%5,%6};" WHOLE_WARP name " {%0,%1,%2,%3}, [%4];" \
                    WHOLE_WARP:FOUR_SUMS                                                      \
                    : LOCAL_ROW, L_IN(a), L_IN(b)                                             \
                    : "memory"),                                                              \
       (c & 1) != 0 ? PAIR_OF(d[2], d[3]) : PAIR_OF(d[0], d[1]))
#define MOVE(text, ...)                                         \
  {                                                             \
    u64 result;                                                 \
    asm volatile(text : "=l"(result) : __VA_ARGS__ : "memory"); \
    return result;                                              \
  }
#define STORE_ROWS(name)                                                                        \
  MOVE(WHOLE_WARP name " [%1], {%3,%4,%5,%6};" WHOLE_WARP "ld.shared.b64 %0, [%2];", LOCAL_ROW, \
       HALF_OF_ROW, LOW(a), HIGH(a), LOW(b), HIGH(b))
#define COPY_ROW(name)                                                  \
  MOVE("st.global.v2.b64 [%3], {%4,%5};\n" name                         \
       " [%1], [%3], 16;\ncp.async.wait_all;\nld.shared.b64 %0, [%2];", \
       LOCAL_ROW, HALF_OF_ROW, "l"((u64)cell / 16 * 16), L_IN(a), L_IN(b))
#define SPILL_ROW(name)                                                              \
  MOVE("{.local .align 16 .b64 row[2];\n.reg .b64 at;\nmov.u64 at, row;\n"           \
       "st.local.v2.b64 [at], {%2,%3};\nadd.u64 at, at, %1;\n" name " %0, [at];\n}", \
       L_IN(2 * HALF_CHOSEN), L_IN(a), L_IN(b))
// NOLINTEND(bugprone-macro-parentheses)

// An instruction that the card lacks must not reach its assembler.
#define FROM_LEVEL_0(form, name) form(name)
#if PTX_LEVEL >= 53
#define FROM_LEVEL_53(form, name) form(name)
#else
#define FROM_LEVEL_53(form, name) return 0;
#endif
#if PTX_LEVEL >= 60
#define FROM_LEVEL_60(form, name) form(name)
#else
#define FROM_LEVEL_60(form, name) return 0;
#endif
#if PTX_LEVEL >= 61
#define FROM_LEVEL_61(form, name) form(name)
#else
#define FROM_LEVEL_61(form, name) return 0;
#endif
#if PTX_LEVEL >= 70
#define FROM_LEVEL_70(form, name) form(name)
#else
#define FROM_LEVEL_70(form, name) return 0;
#endif
#if PTX_LEVEL >= 75
#define FROM_LEVEL_75(form, name) form(name)
#else
#define FROM_LEVEL_75(form, name) return 0;
#endif
#if PTX_LEVEL >= 80
#define FROM_LEVEL_80(form, name) form(name)
#else
#define FROM_LEVEL_80(form, name) return 0;
#endif
#if PTX_LEVEL >= 89
#define FROM_LEVEL_89(form, name) form(name)
#else
#define FROM_LEVEL_89(form, name) return 0;
#endif
#if PTX_LEVEL >= 90
#define FROM_LEVEL_90(form, name) form(name)
#else
#define FROM_LEVEL_90(form, name) return 0;
#endif

// `instruction` is a row of the table.
DEVICE u64 execute(u32 instruction, u64 a, u64 b, u64 c, Burst* burst, volatile GLOBAL u64* cell,
                   volatile LOCAL u64* local_cell) {
  enum { kFirstRow = __COUNTER__ + 1 };
#define EXECUTE(group, level, form, name) \
  case __COUNTER__ - kFirstRow:           \
    FROM_LEVEL_##level(form, name)
  switch (instruction) {
    PTX_INSTRUCTIONS(EXECUTE)  // NOLINT(bugprone-branch-clone): those that a level lacks
    default:
      return 0;
  }
}
