#pragma once

// What the host and the kernels pass each other.

typedef struct {
  u64 count;
  u32 columns;
  u32 strength;
} SubsetSpace;

typedef struct {
  SubsetSpace space;
  u64 first_rank;
  u64 first_slot;  // where that rank goes in the output
  u64 rows;
  u64 run;  // consecutive rows that one work-item writes
} ListLaunch;

typedef struct {
  SubsetSpace space;
  u64 begin;  // ranks
  u64 end;
  u64 prefix_count;
  u64 prefix_begin;  // the prefixes of those ranks
  u64 prefix_end;
  u32 rows;
  u32 mark_words;  // of local memory
  u32 nonce;
  u32 opens_pass;  // later slices add to the tallies of the first
} CoverLaunch;

// What some column sets came to. The two sums of ranks wrap around.
typedef struct {
  u64 sets;
  u64 rank_sum;
  u64 tuples;
  u64 missing;
  u64 missing_rank_sum;  // each missing tuple adds the rank of its set
  u64 first_gap;         // the lowest rank that misses a tuple; all ones if none does
} Tally;

typedef struct {
  Tally tally;
  u32 nonce;
  u32 unused;
} GroupTally;

typedef struct __attribute__((aligned(16))) {
  u32 words[4];
} HalfSet;

// One bit for each of 256 rows.
typedef struct {
  HalfSet early;
  HalfSet late;
} RowSet;
