#pragma once

// What the host and the kernels share.

enum {
  kBlockWords = 16384,  // a unit of the job, and what one work-group sweeps
  kMostListed = 1024,   // wrong words whose places a sweep records
};

// What memory holds: the words of `key`, each xor `complement`, which is 0 or all ones.
typedef struct {
  u32 key;
  u32 complement;
} Pattern;

typedef struct {
  u64 base;   // the block at the start of the buffer
  u64 first;  // the block of the first group
  Pattern held;
  Pattern next;
  u32 nonce;
  u32 tally;  // which of the pass's tallies it adds to
} Sweep;

// The blocks that a scattered sweep shuffles: all that it has in one buffer, or an equal part of
// them.
typedef struct {
  u64 first;
  u32 blocks;
  u32 key;
} Scatter;

// All but the nonce are added to the poison, so that a sweep which never ran leaves no zeros.
typedef struct {
  u32 nonce;
  u32 blocks;
  u32 digest;  // a sum of hashes of each block's sum of words as read, which the host predicts
  u32 wrong;
  u32 listed;
} SweepTally;

typedef struct {
  u64 word;
  u32 expected;
  u32 actual;
} WrongWord;
