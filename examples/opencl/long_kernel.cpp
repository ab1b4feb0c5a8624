// The bug: `search` enumerates all its keys in one launch of several seconds. A card that drives a
// display is reset after about two.
// The fix: the same rounds in 64 launches, with a wait after each.
//
//   long_kernel [--fixed] [ROUNDS]    without ROUNDS, as many as take this device 3 seconds
//   long_kernel --rounds-for SECONDS  prints ROUNDS, for runs that must all do the same work

#include <ctime>

#include "common.hpp"

const char* const kSource = R"(
kernel void search(ulong first_round, ulong end_round, global uint* hits) {
  size_t i = get_global_id(0);
  uint found = 0;
  for (ulong turn = first_round; turn < end_round; ++turn) {
    ulong hash = (turn * get_global_size(0) + i) * 0x9E3779B97F4A7C15UL;
    hash = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9UL;
    found += hash >> 48 == 0;
  }
  hits[i] += found;
})";

constexpr int kItems = 16384;
cl_uint hits[kItems];

// Returns the seconds that it took.
double run_rounds(const Gpu& gpu, cl_kernel search, cl_ulong first, cl_ulong end, cl_mem found) {
  timespec start{};
  timespec stop{};
  clock_gettime(CLOCK_MONOTONIC, &start);
  set_arguments(search, first, end, found);
  CHECK(launch(gpu.queue, search, kItems, 64));
  CHECK(clFinish(gpu.queue));
  clock_gettime(CLOCK_MONOTONIC, &stop);
  return (stop.tv_sec - start.tv_sec) + (stop.tv_nsec - start.tv_nsec) * 1e-9;
}

cl_ulong rounds_for(double seconds, const Gpu& gpu, cl_kernel search) {
  cl_mem scratch = make_buffer(gpu.context, sizeof hits, hits);
  run_rounds(gpu, search, 0, 1, scratch);  // the first launch may compile
  for (cl_ulong rounds = 1;; rounds *= 2) {
    const double taken = run_rounds(gpu, search, 0, rounds, scratch);
    if (taken > 0.2) return 1 + static_cast<cl_ulong>(rounds * seconds / taken);
  }
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const double number = strtod(argv[argc - 1], nullptr);
  const Gpu gpu = open_gpu();
  cl_kernel search = make_kernel(build(gpu.context, kSource), "search");
  if (has_flag(argc, argv, "--rounds-for")) {
    printf("%" PRIu64 "\n", rounds_for(number, gpu, search));
    return 0;
  }
  const cl_ulong rounds = number >= 1 ? static_cast<cl_ulong>(number) : rounds_for(3, gpu, search);
  cl_mem device_hits = make_buffer(gpu.context, sizeof hits, hits);

  const int slices = fixed ? 64 : 1;
  double seconds = 0;
  for (int i = 0; i < slices; ++i) {
    seconds += run_rounds(gpu, search, rounds * i / slices, rounds * (i + 1) / slices, device_hits);
  }

  read_buffer(gpu.queue, device_hits, sizeof hits, hits);
  cl_ulong total = 0;
  for (const cl_uint found : hits) total += found;
  printf("%" PRIu64 " of %" PRIu64 " hashes start with 16 zeros (%.1f s)\n", total, rounds * kItems,
         seconds);
}
