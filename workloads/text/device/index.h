#pragma once

#include "workloads/text/device/bytes.h"
#include "workloads/text/device/lookup.h"
#include "workloads/text/device/records.h"

// Finds where the fields and lines of a tile start. A tile is a chunk for each work-item, or as
// many of those chunks as the index has room for.

enum { kChunkVectors = kChunkBytes / kVectorBytes, kMostFields = 20 * kLargestGroup };

// Counts of fields and of lines share a word, so that one sum serves both.
#define ONE_LINE 0x10000U
#define FIELDS_IN(counts) ((counts) % ONE_LINE)
#define LINES_IN(counts) ((counts) / ONE_LINE)

// Line 0 is the one that began before the tile, so its first field has a negative number.
typedef struct {
  u16 field_starts[kMostFields];        // in bits, from the tile's start
  short first_fields[kMostFields + 2];  // of each line, and then the count of fields
} Index;

// What the work-items tell each other of their chunks.
typedef struct {
  u32 counts[2][kLargestGroup];  // the first ends as the sums up to and with each chunk
  u32 last_steps[kLargestGroup];
  u32 unsettled;
  u32 chunks;  // that the index has room for
} Exchange;

typedef struct {
  u32 marks[kChunkVectors];  // the two lowest bits of each byte's step
  u32 counts;
  u32 last_step;
  u32 checksum;
} Chunk;

typedef struct {
  u32 begin;        // in the unit
  u32 first_step;   // that of the byte before it
  u32 open_fields;  // how many of line 0 lie before it
} Tile;

// The step to which byte `place` of the word leads.
DEVICE u32 follow(LOCAL const Lookup* lookup, u32 step, u32 word, u32 place) {
  return lookup->next_steps[dot_bytes(word, (u32)kSteps << 8 * place, step)];
}

DEVICE bool stops_field(LOCAL const Lookup* lookup, u32 word) {
  return follow(lookup, step_into(kInField), word, 0) != step_into(kInField);
}

DEVICE u32 follow_word(LOCAL const Lookup* lookup, u32 step, u32 word, u32* marks) {
  UNROLL
  for (u32 place = 0; place < 4; ++place) {
    step = follow(lookup, step, word, place);
    *marks = word_across(*marks, step, 2);
  }
  return step;
}

DEVICE u32 field_marks(u32 marks) {
  return marks & 0x55555555U;
}

DEVICE void walk_chunk(const uint4* vectors, LOCAL const Lookup* lookup, u32 begin, u32 step,
                       Chunk* chunk) {
  const u32 first = begin / kVectorBytes;
  chunk->counts = chunk->checksum = 0;
  UNROLL_ON_CARDS
  for (u32 at = 0; at < kChunkVectors; ++at) {
    const u32 words[4] = {vectors[at].x, vectors[at].y, vectors[at].z, vectors[at].w};
    u32 marks = 0;
    UNROLL
    for (u32 word = 0; word < 4; ++word) {
      step = follow_word(lookup, step, words[word], &marks);
      chunk->checksum += weigh_word(words[word], 4 * (first + at) + word);
    }
    chunk->marks[at] = marks;
    chunk->counts +=
        count_bits(field_marks(marks)) + count_bits(field_marks(marks) & marks >> 1) * ONE_LINE;
  }
  chunk->last_step = step;
}

// From the four bytes before a chunk. It is right unless the chunk starts within quotes, a comment
// or long padding.
DEVICE u32 guess_step(LOCAL const Lookup* lookup, u32 before) {
  u32 marks = 0;
  return follow_word(lookup, step_into(kInField), before, &marks);
}

DEVICE void fetch_into_cache(GLOBAL const uint4* vector) {
#if PTX_LEVEL > 0
  asm volatile("prefetch.global.L2 [%0];" : : "l"(vector));
#endif
}

// Each work-item walks its chunk from a guess, and again for as long as the chunk before it ends in
// another step. The first needs no guess, so each round settles at least one more.
DEVICE void walk_tile(GLOBAL const uint4* unit, u32 unit_bytes, LOCAL const Lookup* lookup,
                      const Tile* tile, LOCAL Exchange* exchange, Chunk* chunk) {
  const u32 item = item_id();
  const u32 begin = tile->begin + item * kChunkBytes;
  const u32 last = unit_bytes - kChunkBytes;
  GLOBAL const uint4* const own = unit + min(begin, last) / kVectorBytes;
  const uint4 vectors[kChunkVectors] = {own[0], own[1], own[2], own[3]};
  const u32 guess =
      guess_step(lookup, ((GLOBAL const u32*)unit)[min(max(begin, 4U), unit_bytes) / 4 - 1]);
  fetch_into_cache(unit + min(begin + group_size() * kChunkBytes, last) / kVectorBytes);
  u32 step = item == 0 ? tile->first_step : guess;
  bool stale = true;
  do {
    if (stale && begin < unit_bytes) walk_chunk(vectors, lookup, begin, step, chunk);
    local_barrier();
    exchange->last_steps[item] = chunk->last_step;
    exchange->counts[0][item] = chunk->counts;
    if (item == 0) exchange->unsettled = 0;
    local_barrier();
    stale = item > 0 && exchange->last_steps[item - 1] != step;
    if (stale) {
      step = exchange->last_steps[item - 1];
      exchange->unsettled = 1;
    }
    local_barrier();
  } while (exchange->unsettled != 0);
}

// One round of a prefix sum, which makes each sum span four times as many chunks.
DEVICE u32 widen_sums(u32 own, u32 span, LOCAL const u32* from, LOCAL u32* to) {
  UNROLL
  for (u32 spans = 1; spans < 4; ++spans) {
    const u32 back = spans * span;
    if (back < kLargestGroup && item_id() >= back) own += from[item_id() - back];
  }
  to[item_id()] = own;
  local_barrier();
  return own;
}

// The counts up to and with this work-item's chunk.
DEVICE u32 sum_counts(u32 own, LOCAL Exchange* exchange) {
  own = widen_sums(own, 1, exchange->counts[0], exchange->counts[1]);
  own = widen_sums(own, 4, exchange->counts[1], exchange->counts[0]);
  own = widen_sums(own, 16, exchange->counts[0], exchange->counts[1]);
  return widen_sums(own, 64, exchange->counts[1], exchange->counts[0]);
}

// Backwards, since the highest bit is the quickest to find.
DEVICE void list_starts(const Chunk* chunk, u32 counts_with, LOCAL Index* index) {
  u32 field = FIELDS_IN(counts_with);
  LOCAL short* line = index->first_fields + LINES_IN(counts_with);
  UNROLL
  for (u32 back = 1; back <= kChunkVectors; ++back) {
    const u32 marks = chunk->marks[kChunkVectors - back];
    const u32 first_bit = 8 * ((item_id() + 1) * kChunkBytes - back * kVectorBytes);
#pragma unroll 1
    for (u32 left = field_marks(marks); left != 0;) {
      const u32 mark = highest_bit(left);
      left ^= 1U << mark;
      index->field_starts[--field] = (u16)(first_bit + 4 * mark);
      if ((marks >> 1 & 1U << mark) != 0) *line-- = (short)field;
    }
  }
}

// Fills the index and `exchange->chunks`, and returns the checksum of this work-item's chunk.
DEVICE u32 index_tile(GLOBAL const uint4* unit, u32 unit_bytes, LOCAL const Lookup* lookup,
                      const Tile* tile, LOCAL Exchange* exchange, LOCAL Index* index) {
  Chunk chunk = {{0, 0, 0, 0}, 0, step_into(kBeforeLine), 0};  // as it stays past the unit's end
  walk_tile(unit, unit_bytes, lookup, tile, exchange, &chunk);
  const u32 with = sum_counts(chunk.counts, exchange);
  const u32 item = item_id();
  if (FIELDS_IN(with) <= kMostFields) {
    list_starts(&chunk, with, index);
    if (item + 1 == group_size() || FIELDS_IN(exchange->counts[0][item + 1]) > kMostFields) {
      exchange->chunks = item + 1;
      index->first_fields[0] = (short)-(i32)tile->open_fields;
      index->first_fields[LINES_IN(with) + 1] = (short)FIELDS_IN(with);
    }
  }
  local_barrier();
  return chunk.checksum;
}
