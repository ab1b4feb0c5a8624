#pragma once

// What the host and the kernel share.

enum {
  kShortDigits = 8,    // a short number has at most this many before its point
  kShortDecimals = 7,  // and after it
  // A column's sum lies in bins. Bin b is a 160-bit integer that counts multiples of
  // 10^(kLowestExponent + kBinDigits * b).
  kBins = 52,
  kBinWords = 5,
  kBinDigits = 16,
  kLowestExponent = -423,
  kHighestExponent = kLowestExponent + kBins * kBinDigits - 1,
  kRankBias = 1000,
  kVectorBytes = 16,
  kChunkBytes = 64,  // what one work-item indexes of a tile
  kLargestGroup = 128,
  kWorkspaceBytes = 22 << 10,  // of local memory, for a group that reads tiles
  // Of the kernel that tries to read plain rows without an index. An odd number of words to a span
  // puts the work-items into different banks of local memory.
  kPlainColumns = 8,
  kSpanBytes = 124,
  kPlainTileBytes = kLargestGroup * kSpanBytes,
  kPlainWorkspaceBytes = 28 << 10,
  kSlackBytes = 8,  // at the end of a unit, so that a word can be read from any byte before them
};

// One work-group's share of a unit: the lines that start in [begin, end).
typedef struct {
  u64 unit_position;
  u32 unit_bytes;  // with the line feeds that pad it
  u32 begin;       // multiples of kChunkBytes
  u32 end;
  u32 columns;
  u32 first_column;   // in the bins
  u32 first_partial;  // it writes one for each column
  u32 separator;
  u32 decimal;
  u32 comments;
  u32 lookup;  // that of its separator and comments
} Task;

typedef struct {
  u64 text_origin;  // the position of the text buffer's first byte
  u32 first_task;
  u32 nonce;
} ScanLaunch;

typedef struct {
  u32 nonce;
  u32 checksum;  // of its bytes
  u32 rows;
} TaskRecord;

// A task's result for one column, but for the sum. An extreme is a rank and 19 digits, and pairs
// order as their values do: the rank is the exponent plus kRankBias, with the value's sign, and a
// negative value's digits are inverted.
typedef struct {
  u64 least_digits;
  u64 most_digits;
  i32 least_rank;
  i32 most_rank;
  u32 count;
  u32 other;
  u32 deferred;  // numbers left to the host
  u32 seal;
} Partial;

// One-to-one in `word`, so a sum of these changes whenever one word does.
HOST_AND_DEVICE u32 weigh_word(u32 word, u32 index) {
  const u32 mixed = (word ^ (index * 0x9E3779B1U)) * 0x85EBCA6BU;
  return mixed ^ (mixed >> 15);
}

// Most extremes never reach the answer; the seal shows damage to them too.
HOST_AND_DEVICE u32 seal_of(const Partial* partial, u32 nonce) {
  return nonce + weigh_word((u32)partial->least_digits, 1) +
         weigh_word((u32)(partial->least_digits >> 32), 2) +
         weigh_word((u32)partial->most_digits, 3) +
         weigh_word((u32)(partial->most_digits >> 32), 4) +
         weigh_word((u32)partial->least_rank, 5) + weigh_word((u32)partial->most_rank, 6) +
         weigh_word(partial->count, 7) + weigh_word(partial->other, 8) +
         weigh_word(partial->deferred, 9);
}

HOST_AND_DEVICE bool is_below(i32 rank, u64 digits, i32 other_rank, u64 other_digits) {
  return rank < other_rank || (rank == other_rank && digits < other_digits);
}
