#pragma once

// What the host and the kernels share. C is A times B transposed, and is stored row by row. So are
// A and B, unless they are in the blocks of blocks.h.

enum { kTile = 128 };  // C is computed and checked in squares of this side

// The entry at index i is a whole number from -largest to largest, drawn from i and the key.
typedef struct {
  u32 key;
  u32 largest;
} Operand;

// Some bands of C, each kTile rows high.
typedef struct {
  u32 format;
  u32 order;
  u32 first_band;
  u32 count;
  u32 first_record;
  u32 nonce;
  u32 transposed;  // A and B have changed places, and so do their weights
} Bands;

typedef struct {
  u64 sum;        // of u[row] * entry * v[column], modulo 2^64
  u16 unwritten;  // entries that hold the poison
  u16 broken;     // other entries that are not whole numbers
  u32 nonce;
} TileRecord;
