// The watcher's own kernels.

#include "harness/check/watch/cuda/page.h"

// The driver gives addresses as numbers.
// NOLINTBEGIN(performance-no-int-to-ptr)

// Adds to counts[0] the words that look like a NaN which a device makes, alone or as two short
// ones, and to counts[1] those that look like a host's.
extern "C" __global__ void twinbench_count_nans(const unsigned* words, size_t count, unsigned mask,
                                                unsigned of_device, unsigned of_host,
                                                unsigned long long* counts) {
  unsigned made = 0;
  unsigned given = 0;
  for (size_t at = size_t{blockIdx.x} * blockDim.x + threadIdx.x; at < count;
       at += size_t{gridDim.x} * blockDim.x) {
    const unsigned word = words[at];
    made += (word & mask) == of_device || word == 0x7FFF7FFF ? 1 : 0;
    given += (word & mask & 0x7FFFFFFF) == of_host ? 1 : 0;
  }
  if (made > 0) atomicAdd(counts, made);
  if (given > 0) atomicAdd(counts + 1, given);
}

// Leaves `word` in all of a block's shared memory.
extern "C" __global__ void twinbench_fill_shared(unsigned count, unsigned word) {
  extern __shared__ unsigned shared[];
  volatile unsigned* words = shared;
  for (unsigned at = threadIdx.x; at < count; at += blockDim.x) words[at] = word;
}

// A page's last word may be short, and then ends in zeros.
__device__ unsigned word_of(const Page& page, unsigned long long start, unsigned at) {
  if ((start | page.bytes) % 4 == 0) return reinterpret_cast<const unsigned*>(start)[at];
  unsigned word = 0;
  for (unsigned byte = 4 * at; byte < min(4 * at + 4, page.bytes); ++byte)
    word |= unsigned{reinterpret_cast<const unsigned char*>(start)[byte]} << byte % 4 * 8;
  return word;
}

// Byte by byte, since what lies beside a page is not its own.
__device__ void put_word(const Page& page, unsigned at, unsigned word) {
  for (unsigned byte = 4 * at; byte < min(4 * at + 4, page.bytes); ++byte)
    reinterpret_cast<unsigned char*>(page.address)[byte] = word >> byte % 4 * 8;
}

// Calls `take` with each word of this block's share of a page, its place, and the same of `other`.
// Where it can it loads four words at once; `take_four` then sees them first.
template <class Take, class TakeFour>
__device__ void each_word(const Page& page, unsigned long long other, Take take,
                          TakeFour take_four) {
  const unsigned first = blockIdx.x % kBlocksOfPage * kPageThreads + threadIdx.x;
  const unsigned fours = (page.address | other) % 16 == 0 ? page.bytes / 16 : 0;
#pragma unroll 4
  for (unsigned at = first; at < fours; at += kBlocksOfPage * kPageThreads) {
    const uint4 now = reinterpret_cast<const uint4*>(page.address)[at];
    const uint4 was = reinterpret_cast<const uint4*>(other)[at];
    if (!take_four(at, now, was)) continue;
    take(4 * at, now.x, was.x);
    take(4 * at + 1, now.y, was.y);
    take(4 * at + 2, now.z, was.z);
    take(4 * at + 3, now.w, was.w);
  }
  for (unsigned at = 4 * fours + first; 4 * at < page.bytes; at += kBlocksOfPage * kPageThreads)
    take(at, word_of(page, page.address, at), word_of(page, other, at));
}

// Few atomics, since all of a page's go to one address.
template <class Sum>
__device__ void add_block(Sum* total, Sum own) {
  __shared__ Sum of_warps[kPageThreads / 32];
  for (unsigned reach = 16; reach > 0; reach /= 2) own += __shfl_down_sync(~0U, own, reach);
  __syncthreads();
  if (threadIdx.x % 32 == 0) of_warps[threadIdx.x / 32] = own;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (unsigned warp = 1; warp < kPageThreads / 32; ++warp) own += of_warps[warp];
  if (own != 0) atomicAdd(total, own);
}

// Adds up each page's digest, and marks the extents that it has a pointer into. Those are sorted.
extern "C" __global__ void __launch_bounds__(kPageThreads)
    twinbench_look(const Page* pages, unsigned long long* digests, const Bounds* extents,
                   unsigned count, unsigned* reached) {
  const Page page = pages[blockIdx.x / kBlocksOfPage];
  const Bounds hull = count == 0 ? Bounds{} : Bounds{extents[0].first, extents[count - 1].end};
  const auto follow = [&](unsigned long long pointer) {
    if (pointer - hull.first >= hull.end - hull.first) return;
    unsigned low = 0;
    for (unsigned high = count; high - low > 1;) {
      const unsigned middle = (low + high) / 2;
      (extents[middle].first <= pointer ? low : high) = middle;
    }
    if (pointer <= extents[low].end) reached[low] = 1;
  };
  // Pages are told apart by it, so the length counts too.
  unsigned long long digest = blockIdx.x % kBlocksOfPage + threadIdx.x == 0 ? page.bytes : 0;
  const auto take = [&](unsigned at, unsigned word, unsigned /*same*/) {
    unsigned long long mixed = ((at + 1ULL) << 32 | word) * 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 32) * 0xBF58476D1CE4E5B9;
    digest += mixed ^ mixed >> 29;
    // A pointer's upper half.
    if (word - (hull.first >> 32) <= (hull.end >> 32) - (hull.first >> 32) && count > 0 && at > 0 &&
        (page.address / 4 + at) % 2 == 1)
      follow(static_cast<unsigned long long>(word) << 32 | word_of(page, page.address, at - 1));
  };
  each_word(page, page.address, take, [](unsigned, uint4, uint4) { return true; });
  add_block(digests + blockIdx.x / kBlocksOfPage, digest);
}

// Adds each word that a launch changed to two sums, as changes.cpp does, and perhaps puts it back.
extern "C" __global__ void __launch_bounds__(kPageThreads)
    twinbench_undo(const Page* pages, unsigned* sums, bool restores) {
  const Page page = pages[blockIdx.x / kBlocksOfPage];
  unsigned one = 0;
  unsigned other = 0;
  const unsigned fours = (page.address | page.before) % 16 == 0 ? page.bytes / 16 : 0;
  const auto take = [&](unsigned at, unsigned now, unsigned was) {
    if (now == was) return;
    if (restores && at >= 4 * fours) put_word(page, at, was);
    const unsigned long long word = page.first_word + at;
    const unsigned place = static_cast<unsigned>(word) * 0x9E3779B1 +
                           static_cast<unsigned>(word >> 32) * 0x85EBCA77 +
                           page.memory * 0xC2B2AE3D;
    unsigned mixed = ((now ^ was) + place) * 0x7FEB352D;
    mixed = (mixed ^ mixed >> 15) * 0x846CA68B;
    mixed ^= mixed >> 16;
    one += mixed;
    other += mixed * (place | 1) + 1;
  };
  each_word(page, page.before, take, [&](unsigned at, uint4 now, uint4 was) {
    const bool differs = now.x != was.x || now.y != was.y || now.z != was.z || now.w != was.w;
    if (differs && restores) reinterpret_cast<uint4*>(page.address)[at] = was;
    return differs;
  });
  add_block(sums, one);
  add_block(sums + 1, other);
}

// Marks the multiprocessors that its blocks run on. Each lingers, so that the next goes elsewhere.
extern "C" __global__ void twinbench_find_multiprocessors(unsigned* seen) {
  unsigned id = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
  seen[id % kMostMultiprocessors] = 1;
  for (const long long start = clock64(); clock64() - start < 20000;) {
  }
}

// NOLINTEND(performance-no-int-to-ptr)
