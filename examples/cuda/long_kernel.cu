// The bug: `search` enumerates all its keys in one launch of several seconds. A card that drives a
// display is reset after about two.
// The fix: the same rounds in 64 launches, with a wait after each.
//
//   long_kernel [--fixed] [ROUNDS]    without ROUNDS, as many as take this device 3 seconds
//   long_kernel --rounds-for SECONDS  prints ROUNDS, for runs that must all do the same work

#include <cstdint>
#include <ctime>

#include "common.hpp"

constexpr int kThreads = 16384;
unsigned hits[kThreads];

__global__ void search(uint64_t first_round, uint64_t end_round, unsigned* counts) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned found = 0;
  for (uint64_t turn = first_round; turn < end_round; ++turn) {
    uint64_t hash = (turn * kThreads + i) * 0x9E3779B97F4A7C15UL;
    hash = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9UL;
    found += hash >> 48 == 0;
  }
  counts[i] += found;
}

// Returns the seconds that it took.
double run_rounds(uint64_t first, uint64_t end, unsigned* counts) {
  timespec start{};
  timespec stop{};
  clock_gettime(CLOCK_MONOTONIC, &start);
  search<<<kThreads / 64, 64>>>(first, end, counts);
  CHECK(cudaGetLastError());
  CHECK(cudaDeviceSynchronize());
  clock_gettime(CLOCK_MONOTONIC, &stop);
  return (stop.tv_sec - start.tv_sec) + (stop.tv_nsec - start.tv_nsec) * 1e-9;
}

uint64_t rounds_for(double seconds) {
  unsigned* scratch = make_buffer(kThreads, hits);
  run_rounds(0, 1, scratch);  // the first launch may compile
  for (uint64_t rounds = 1;; rounds *= 2) {
    const double taken = run_rounds(0, rounds, scratch);
    if (taken > 0.2) return 1 + static_cast<uint64_t>(rounds * seconds / taken);
  }
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const double number = strtod(argv[argc - 1], nullptr);
  if (has_flag(argc, argv, "--rounds-for")) {
    printf("%lu\n", rounds_for(number));
    return 0;
  }
  const uint64_t rounds = number >= 1 ? static_cast<uint64_t>(number) : rounds_for(3);
  unsigned* device_hits = make_buffer(kThreads, hits);

  const int slices = fixed ? 64 : 1;
  double seconds = 0;
  for (int i = 0; i < slices; ++i) {
    seconds += run_rounds(rounds * i / slices, rounds * (i + 1) / slices, device_hits);
  }

  CHECK(cudaMemcpy(hits, device_hits, sizeof hits, cudaMemcpyDeviceToHost));
  uint64_t total = 0;
  for (const unsigned found : hits) total += found;
  printf("%lu of %lu hashes start with 16 zeros (%.1f s)\n", total, rounds * kThreads, seconds);
}
