#pragma once

// What the host and the kernel share.

enum {
  kProgramSteps = 256,  // a lap; it holds every instruction of its class
  kStepsPerDraw = 16,   // that take the same three operands, in turning order
  kFeeds = 1 << 16,     // in a step: the last result takes the place of the first operand
  kBursts = 1 << 17,    // in a step: it is taken for each variant of its operands
  kCounts = 1 << 18,    // in every step, so that no compiler can know how many were taken
  kMostItems = 256,     // of a group
  kCells = 4,           // of 8 bytes, that a work-item owns in device memory and in local memory
};

// What a launch does beside sealing its results.
enum { kTraceLap, kCompareLap };

// How operands are drawn. Whole numbers have no exponent. Two of 16 bits share a word.
typedef struct {
  u32 exponent_bits;
  u32 other_bits;      // the mantissa's, or all of a whole number's
  u32 of_tiles;        // they fill 64 bits, and a group's are finite and of like size
  u32 at_times_level;  // in half of the draws, all entries of a tile are equal
} OperandFormat;

// A stream is a program with one sequence of operands. `copies` groups in a row run the same.
typedef struct {
  OperandFormat format;
  u32 first_step;  // of the program
  u32 diverges;    // each lane's operands choose its step
  u32 first_group;
  u32 copies;
  u32 key;       // of stream 0
  u32 key_step;  // to the next stream's
  u32 first_lap;
  u32 laps;
  u32 variants;     // of a burst
  u32 own_variant;  // takes the place of the drawn operands, so that a trace can show it
  u32 nonce;
  u32 watch;
  u32 watched_group;  // that writes the trace
  u32 watched_lap;
  u32 watched_items;  // the first so many
  u32 first_traced;   // the place of the trace
} ProgramLaunch;

// One instruction in one lane. A trace has them step by step, and within that lane by lane.
typedef struct {
  u64 a;
  u64 b;
  u64 c;
  u64 result;
  u32 place;  // in the trace
  u32 check;  // so that damage to the trace is not taken for the instruction's doing
} Evaluation;

// What one work-group reports.
typedef struct {
  u32 seal;
  u32 steps;  // of all its lanes
  u32 dissents;
  u32 multiprocessor;
  u32 nonce;
} StreamRecord;

// One half after the other, so that the same error in both cannot cancel.
HOST_AND_DEVICE u32 with_result(u32 seal, u64 result) {
  seal = (seal ^ seal >> 15) * 0x9E3779B1u + (u32)result;
  return (seal ^ seal >> 15) * 0x9E3779B1u + (u32)(result >> 32);
}

HOST_AND_DEVICE u32 check_of(const Evaluation* evaluation, u32 nonce) {
  const u64 kOdd = 0x9E3779B97F4A7C15UL;
  u64 sum = (u64)evaluation->place << 32 | nonce;
  sum = (sum ^ sum >> 29) * kOdd + evaluation->a;
  sum = (sum ^ sum >> 29) * kOdd + evaluation->b;
  sum = (sum ^ sum >> 29) * kOdd + evaluation->c;
  sum = (sum ^ sum >> 29) * kOdd + evaluation->result;
  return (u32)((sum ^ sum >> 29) * kOdd >> 32);
}

// Which step of the program a lane takes, where its third operand is `c`.
HOST_AND_DEVICE u32 step_taken(u32 step, u32 diverges, u64 c) {
  return (step + ((u32)c & 3 * diverges) * (kProgramSteps / 4)) % kProgramSteps;
}
