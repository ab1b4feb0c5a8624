// Finds the set of a rank, and the set after it.

typedef struct {
  GLOBAL const u64* terms;  // the row of Subsets::binomials for the next position
  u64 after;                // sets that follow, less those that earlier positions account for
  u32 width;
  u32 highest;  // of the next position's index
  u32 slack;    // how far the last index taken lay below its highest
  u32 left;     // positions
} Unranker;

DEVICE void start_unranking(Unranker* unranker, SubsetSpace space, GLOBAL const u64* binomials,
                            u64 rank) {
  unranker->slack = unranker->highest = space.columns - space.strength;
  unranker->width = unranker->slack + 1;
  unranker->left = space.strength;
  unranker->terms = binomials + space.strength * unranker->width;
  unranker->after = space.count - 1 - rank;
}

DEVICE u32 take_index(Unranker* unranker) {
  unranker->terms -= unranker->width;
  u32 slack = 0;
  if (--unranker->left == 0) {
    slack = (u32)unranker->after;
  } else {
    for (u32 span = unranker->slack + 1; span > 1; span -= span / 2) {
      if (unranker->terms[slack + span / 2] <= unranker->after) slack += span / 2;
    }
    unranker->after -= unranker->terms[slack];
  }
  unranker->slack = slack;
  return unranker->highest++ - slack;
}

// No subscript depends on the data, so with a constant strength the set stays in registers.
DEVICE void step_set(u32* set, u32 columns, u32 strength) {
  if (++set[strength - 1] < columns) return;
  const u32 slack = columns - strength;
  for (u32 i = strength - 1; i > 0; --i) set[i - 1] += set[i] > slack + i;
  for (u32 i = 1; i < strength; ++i) set[i] = set[i] > slack + i ? set[i - 1] + 1 : set[i];
}
