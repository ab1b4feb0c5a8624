#pragma once

#include "workloads/combination/device/subsets.h"
#include "workloads/combination/device/tally.h"

// The body of cover_with_bit_sets.

typedef struct {
  GLOBAL const RowSet* row_sets;  // for each 256 rows, one for each symbol
  GLOBAL const u32* first_symbol;
  GLOBAL const u16* column_of;  // each symbol
  u32 symbols;
  u32 rows;
} BitTable;

typedef struct {
  u32 first_symbol[kMostCoverColumns - 1];
  u32 levels[kMostCoverColumns - 1];
  u32 inverses[kMostCoverColumns - 1];  // 2^16 / levels, which divides numbers up to 256 exactly
  u32 length;
  u32 tuples;
  u32 next_column;
  u64 last_rank;  // of the sets that begin with it
} Prefix;

DEVICE u64 triangle(u32 side) {
  return (u64)side * (side + 1) / 2;
}

// Neighbours in rank differ in their last column, and so in how many sets begin with them. But the
// prefixes that share all except two columns form a triangle, and in its mirror image neighbours
// share their last column. A triangle that the launch holds only a part of stays as it is.
DEVICE void mirror_last_two(Unranker* unranker, const CoverLaunch* launch, u64 prefix_rank) {
  const u32 side = unranker->slack;
  const u64 end = prefix_rank + unranker->after + 1;
  if (end > launch->prefix_end || end < launch->prefix_begin + triangle(side + 1)) return;
  const u32 row = find_slack(unranker->terms, unranker->width, 2, unranker->after);
  const u32 place = (u32)(unranker->after - triangle(row));
  unranker->after = triangle(side - place) + side - row;
}

DEVICE void find_prefix(const CoverLaunch* launch, GLOBAL const u64* binomials,
                        GLOBAL const u32* first_symbol, u64 prefix_rank, Prefix* prefix) {
  const SubsetSpace all = launch->space;
  const SubsetSpace prefixes = {launch->prefix_count, all.columns - 1, all.strength - 1};
  Unranker unranker;
  start_unranking(&unranker, prefixes, binomials, prefix_rank);
  prefix->length = prefixes.strength;
  prefix->tuples = 1;
  prefix->next_column = 0;
  prefix->last_rank = all.count - 1;
  for (u32 i = 0; i < prefixes.strength; ++i) {
    if (unranker.left == 2) mirror_last_two(&unranker, launch, prefix_rank);
    const u32 column = take_index(&unranker);
    prefix->first_symbol[i] = first_symbol[column];
    prefix->levels[i] = first_symbol[column + 1] - first_symbol[column];
    prefix->inverses[i] = 0xFFFF / prefix->levels[i] + 1;
    prefix->tuples *= prefix->levels[i];
    prefix->next_column = column + 1;
    // In a whole set this position has one more after it, so its term is in the next row.
    prefix->last_rank -= binomials[(unranker.left + 1) * unranker.width + unranker.slack];
  }
}

DEVICE bool meet(HalfSet a, HalfSet b) {
  u32 common = 0;
  for (u32 word = 0; word < 4; ++word) common |= a.words[word] & b.words[word];
  return common != 0;
}

DEVICE void intersect(HalfSet* rows, HalfSet more) {
  for (u32 word = 0; word < 4; ++word) rows->words[word] &= more.words[word];
}

// Of `count` tuples from `first` on, where the last stands in for those that the prefix lacks.
DEVICE void find_rows(const Prefix* prefix, u32 first, u32 count, GLOBAL const RowSet* row_sets,
                      RowSet* rows) {
  u32 rests[kTuplesAtOnce];
  UNROLL for (u32 at = 0; at < count; ++at) {
    rests[at] = min(first + at, prefix->tuples - 1);
    for (u32 word = 0; word < 4; ++word)
      rows[at].early.words[word] = rows[at].late.words[word] = ~0U;
  }
#pragma unroll 1  // unrolled, it takes the registers of the loop that matters
  for (u32 i = 0; i < prefix->length; ++i) {
    UNROLL for (u32 at = 0; at < count; ++at) {
      const u32 rest = rests[at] * prefix->inverses[i] >> 16;
      const RowSet more = row_sets[prefix->first_symbol[i] + rests[at] - rest * prefix->levels[i]];
      rests[at] = rest;
      intersect(&rows[at].early, more.early);
      intersect(&rows[at].late, more.late);
    }
  }
}

// Bit i of `unmet` says that the first 256 rows lack tuple `first_tuple + i` with `symbol`.
// Returns how many of those the other rows lack too.
DEVICE u32 search_later_rows(BitTable table, const Prefix* prefix, u32 first_tuple, u32 unmet,
                             u32 symbol) {
  for (u32 row = kRowsPerSet; row < table.rows && unmet != 0; row += kRowsPerSet) {
    table.row_sets += table.symbols;
    for (u32 i = 0; unmet >> i != 0; ++i) {
      if ((unmet >> i & 1) == 0) continue;
      RowSet rows;
      find_rows(prefix, first_tuple + i, 1, table.row_sets, &rows);
      const RowSet last = table.row_sets[symbol];
      if (meet(rows.early, last.early) | meet(rows.late, last.late)) unmet ^= 1u << i;
    }
  }
  return count_bits(unmet);
}

// 1 if so, as nearly always in a table of few values, and else 0. The logic pipe bounds the loop
// that calls this and the floats' is idle, so the flag is cleared by a multiply-add.
DEVICE float all_meet_early(const RowSet* rows, HalfSet early) {
  float all = 1;
  UNROLL
  for (u32 i = 0; i < kTuplesAtOnce; ++i) {
    const float cleared = fma(all, all, -all);
    all = meet(rows[i].early, early) ? all : cleared;
  }
  return all;
}

// A bit for each tuple that shares no row with `last`.
DEVICE u32 find_unmet(const RowSet* rows, RowSet last) {
  u32 unmet = 0;
  UNROLL
  for (u32 i = 0; i < kTuplesAtOnce; ++i) {
    if (!(meet(rows[i].early, last.early) | meet(rows[i].late, last.late))) unmet |= 1u << i;
  }
  return unmet;
}

enum { kSymbolsAtOnce = 24 };  // the bits that a float holds exactly

// A bit for each of `count` symbols that some tuple does not meet early. They are looked at later,
// so that the work-items of a warp do that together.
DEVICE u32 find_doubts(const RowSet* rows, GLOBAL const RowSet* symbols, u32 count) {
  float met = 0;
  u32 left = count;
  // By hand: NVIDIA's OpenCL compiler leaves such a loop rolled, at 60% of the speed.
#pragma unroll 1
  for (; left >= 8; left -= 8) {
    GLOBAL const RowSet* const eight = symbols + left - 8;
    UNROLL for (i32 at = 7; at >= 0; --at) met = 2 * met + all_meet_early(rows, eight[at].early);
  }
#pragma unroll 1
  for (; left > 0; --left) met = 2 * met + all_meet_early(rows, symbols[left - 1].early);
  return ~(u32)met & ((1U << count) - 1);
}

// The set that ends in column c, from `begin` to `end` - 1, has the rank `rank_shift + c`.
DEVICE void cover_prefix(BitTable table, const Prefix* prefix, u32 begin, u32 end, u64 rank_shift,
                         Tally* tally) {
  const u32 lowest_symbol = table.first_symbol[begin];
  for (u32 tuple = 0; tuple < prefix->tuples; tuple += kTuplesAtOnce) {
    const u32 live = min((u32)kTuplesAtOnce, prefix->tuples - tuple);
    RowSet rows[kTuplesAtOnce];
    find_rows(prefix, tuple, kTuplesAtOnce, table.row_sets, rows);
    u32 symbols = 0;
    // Downwards, so that neighbouring work-items load the same symbols.
    for (u32 above = table.first_symbol[end]; above > lowest_symbol;) {
      const u32 first = max(above, lowest_symbol + kSymbolsAtOnce) - kSymbolsAtOnce;
      for (u32 doubts = find_doubts(rows, table.row_sets + first, above - first); doubts != 0;) {
        const u32 symbol = first + 31 - leading_zeros(doubts);
        doubts ^= 1u << (symbol - first);
        const u32 unmet = find_unmet(rows, table.row_sets[symbol]) & ((1u << live) - 1);
        if (unmet == 0) continue;
        add_missing(tally, rank_shift + table.column_of[symbol],
                    search_later_rows(table, prefix, tuple, unmet, symbol));
      }
      symbols += above - first;
      above = first;
    }
    tally->tuples += symbols * live;
  }
  tally->sets += end - begin;
  tally->rank_sum += rank_shift * (end - begin) + (u64)(begin + end - 1) * (end - begin) / 2;
}

DEVICE void cover_by_bit_sets(CoverLaunch launch, GLOBAL const u64* binomials,
                              GLOBAL const u32* first_symbol, GLOBAL const u16* column_of,
                              GLOBAL const RowSet* row_sets, GLOBAL GroupTally* results,
                              LOCAL Tally* scratch) {
  const u32 columns = launch.space.columns;
  const BitTable table = {row_sets, first_symbol, column_of, first_symbol[columns], launch.rows};
  Tally tally;
  clear_tally(&tally);
  for (u64 index = launch.prefix_begin + group_id() * group_size() + item_id();
       index < launch.prefix_end; index += group_count() * group_size()) {
    Prefix prefix;
    find_prefix(&launch, binomials, first_symbol, index, &prefix);
    const u64 rank_shift = prefix.last_rank - (columns - 1);
    const u64 begin = max(rank_shift + prefix.next_column, launch.begin);
    const u64 end = min(prefix.last_rank + 1, launch.end);
    cover_prefix(table, &prefix, (u32)(begin - rank_shift), (u32)(end - rank_shift), rank_shift,
                 &tally);
  }
  report_group(tally, launch.opens_pass, launch.nonce, scratch, results);
}
