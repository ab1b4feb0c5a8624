#pragma once

#include "workloads/arithmetic/device/seals.h"

// Chains of dependent operations. A work-item runs VECTOR_WIDTH lanes of them.
//
// In floating point a step is x <- x (x^2 + pull) + push: two fused multiply-adds. With a pull near
// -2.9 and a push near 0.024 the map is chaotic and stays within 2, so mantissas are full, and an
// error grows instead of fading. It is odd, so it keeps a wrong sign too. Rounding swallows about a
// quarter of the flipped lowest bits. The two constants' mantissas are complements, so each bit of
// the addend is tried both ways.

#if VECTOR_WIDTH > 1
#define CAST(type) VECTOR(as_##type)
#define CONVERT(type) VECTOR(convert_##type)
#define floats_from CAST(float)
#define bits_of_floats CAST(uint)
#define doubles_from CAST(double)
#define bits_of_doubles CAST(ulong)
#define widen CONVERT(ulong)
#define narrow CONVERT(uint)
#else
#define floats_from as_float
#define bits_of_floats as_uint
#define doubles_from as_double
#define bits_of_doubles as_ulong
#define widen(word) ((u64)(word))
#define narrow(pair) ((u32)(pair))
#endif

typedef union {
  WordVector all;
  u32 each[VECTOR_WIDTH];
} LaneWords;

DEVICE void seed_lanes(LaneWords* seals, LoadLaunch launch) {
  UNROLL for (u32 at = 0; at < VECTOR_WIDTH; ++at) seals->each[at] =
      seed_of_lane(launch, item_id() * VECTOR_WIDTH + at);
}

DEVICE u32 seal_of_lanes(const LaneWords* seals) {
  u32 sum = 0;
  UNROLL for (u32 at = 0; at < VECTOR_WIDTH; ++at) sum +=
      weighted_seal(seals->each[at], item_id() * VECTOR_WIDTH + at);
  return sum;
}

// Defines chains_<type>, which returns the work-item's seal. Each round seeds every chain `x` from
// the seal, takes the steps, and absorbs the ends. A step may take its constants from the round's
// `key`.
#define DEFINE_CHAINS(type, State)                                                     \
  DEVICE u32 chains_##type(LoadLaunch launch) {                                        \
    LaneWords seal;                                                                    \
    seed_lanes(&seal, launch);                                                         \
    for (u32 round = 0; round < launch.rounds; ++round) {                              \
      const WordVector key = absorb(seal.all, 0);                                      \
      (void)key;                                                                       \
      State x[kChains];                                                                \
      UNROLL for (u32 chain = 0; chain < kChains; ++chain) {                           \
        x[chain] = seeded_##type(next_random(seal.all));                               \
      }                                                                                \
      _Pragma("unroll 1") for (u32 turn = 0; turn < kTurnsPerRound; ++turn) {          \
        UNROLL_ON_CARDS for (u32 step = 0; step < kStepsPerTurn; ++step) {             \
          UNROLL for (u32 at = 0; at < kChains; ++at) x[at] = step_##type(x[at], key); \
        }                                                                              \
      }                                                                                \
      UNROLL for (u32 chain = 0; chain < kChains; ++chain) seal.all =                  \
          sealed_##type(seal.all, x[chain]);                                           \
    }                                                                                  \
    return seal_of_lanes(&seal);                                                       \
  }

// Seeds lie in [-0.5, 0.5).
#define seeded_f32(bits) (floats_from((bits) >> 9 | 0x3F800000u) - 1.5f)
#define chaos(Reals, x, pull, push) fma(x, fma(x, x, (Reals)(pull)), (Reals)(push))
#define step_f32(x, key) chaos(VECTOR(float), x, -0x1.734B86p1f, 0x1.8CB478p-6f)
#define sealed_f32(seal, x) absorb(seal, bits_of_floats(x))
DEFINE_CHAINS(f32, VECTOR(float))

#if HAS_F64
typedef VECTOR(double) Doubles;
#define seeded_f64(bits) \
  (doubles_from(widen(bits) * 0x9E3779B97F4A7C15UL >> 12 | 0x3FF0000000000000UL) - 1.5)
#define step_f64(x, key) chaos(Doubles, x, -0x1.734B86A5C396Dp1, 0x1.8CB4795A3C692p-6)
DEVICE WordVector sealed_f64(WordVector seal, Doubles x) {
  seal = absorb(seal, narrow(bits_of_doubles(x)));
  return absorb(seal, narrow(bits_of_doubles(x) >> 32));
}
DEFINE_CHAINS(f64, Doubles)
#endif

// A word holds two halves. They have so few values that long chains would all run together, so a
// round is one turn. Its pulls lie in [-2.90, -2.77], where any order of them keeps x within 2.
// Each chain has its own push in [1/64, 1/32). Most of these are constants, since a third register
// in a step often shares a bank with the others; but some steps have the lane's own pull.
#if HAS_F16
DEVICE WordVector fma_halves(WordVector a, WordVector b, WordVector c) {
#if PTX_LEVEL > 0
  asm("fma.rn.f16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(c));
  return a;
#else
  LaneWords x = {a};
  const LaneWords y = {b}, z = {c};
  for (u32 at = 0; at < VECTOR_WIDTH; ++at) {
    x.each[at] = as_uint(fma(as_half2(x.each[at]), as_half2(y.each[at]), as_half2(z.each[at])));
  }
  return x.all;
#endif
}
#define BOTH(half_bits) ((WordVector)(0x10001u * (half_bits)))
enum { kFirstHalfPull = 0xC18C };
#define push_of(chain) BOTH(0x2400 | ((chain)*0x1B5 + 0x93) % 0x400)

// Rounds are so short that their ends must be cheap: a seed is one instruction from the seal, of
// either sign and in [0.5, 1), and the chains' ends are added up before they are absorbed.
DEVICE u32 chains_f16(LoadLaunch launch) {
  LaneWords seal;
  seed_lanes(&seal, launch);
#pragma unroll 4
  for (u32 round = 0; round < launch.rounds; ++round) {
    const WordVector key = absorb(seal.all, 0);
    const WordVector own = ((key >> 9) & BOTH(0x3F)) + BOTH(kFirstHalfPull),
                     seed = key & BOTH(0x83FF);
    WordVector x[kChains];
    UNROLL for (u32 at = 0; at < kChains; ++at) x[at] = seed ^ BOTH(0x3800 | at * 0x8D % 0x400);
    UNROLL_ON_CARDS for (u32 step = 0; step < kStepsPerTurn; ++step) {
      const WordVector pull =
          step % 8 == 4 ? own : BOTH(kFirstHalfPull + 0x20 + step * 0x17 % 0x20);
      WordVector factors[kChains];
      UNROLL for (u32 at = 0; at < kChains; ++at) factors[at] = fma_halves(x[at], x[at], pull);
      UNROLL for (u32 at = 0; at < kChains; ++at) x[at] =
          fma_halves(x[at], factors[at], push_of(at));
    }
    seal.all = key;
    UNROLL for (u32 at = 0; at < kChains; ++at) seal.all += x[at];
  }
  return seal_of_lanes(&seal);
}
#endif

// A multiply-add, a shift and a logic instruction. Each can be undone, so no error is lost.
#define seeded_i32(bits) (bits)
#define sealed_i32 absorb
DEVICE WordVector step_i32(WordVector x, WordVector key) {
  x = x * (key | 1) + 0xD3E4C392u;
  return x ^ (x >> 13);
}
DEFINE_CHAINS(i32, WordVector)
