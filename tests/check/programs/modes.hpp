// What the programs with modes share. A mode checks its own answer, so a watcher that changes one
// makes it exit 1. Each process ends by printing how many kernels it launched.
#pragma once

#include <pthread.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <initializer_list>

#define REQUIRE(condition) require(condition, #condition, __LINE__)

constexpr int kCount = 1024;
constexpr int kGroup = 64;
constexpr size_t kBytes = kCount * sizeof(int);

inline long launch_count = 0;
inline long mode_number = 0;  // what follows the mode on the command line

inline void require(bool holds, const char* condition, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s does not hold\n", line, condition);
  exit(1);
}

inline void count_launch() {
  __atomic_add_fetch(&launch_count, 1, __ATOMIC_RELAXED);
}

inline double seconds_now() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec + now.tv_nsec * 1e-9;
}

inline void count_from(int first, int* values, int count = kCount) {
  for (int i = 0; i < count; ++i) values[i] = first + i;
}

inline bool counts_from(int first, const int* values, int count = kCount) {
  for (int i = 0; i < count; ++i) {
    if (values[i] != first + i) return false;
  }
  return true;
}

// Whether the list holds each multiple of 3 below kCount once, in any order.
inline bool lists_multiples_of_3(const int* list, int length) {
  bool seen[kCount] = {};
  for (int i = 0; i < length; ++i) {
    if (list[i] < 0 || list[i] >= kCount || list[i] % 3 != 0 || seen[list[i]]) return false;
    seen[list[i]] = true;
  }
  return length == (kCount + 2) / 3;
}

// Three bytes of padding follow the tag.
struct Tagged {
  char tag;
  int value;
};

// Calls `work` on four threads at once, each with a pointer to a number of its own.
inline void on_threads(void* (*work)(void*)) {
  int numbers[] = {1, 2, 3, 4};
  pthread_t threads[4];
  for (int i = 0; i < 4; ++i) REQUIRE(pthread_create(&threads[i], nullptr, work, &numbers[i]) == 0);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

// Runs this program's mode `timings` in a process of its own.
inline void run_child() {
  char program[] = "/proc/self/exe";
  char mode[] = "timings";
  char* arguments[] = {program, mode, nullptr};
  pid_t child = 0;
  int status = 0;
  REQUIRE(posix_spawn(&child, program, nullptr, nullptr, arguments, environ) == 0);
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

struct Mode {
  const char* name;
  void (*run)();
};

template <size_t kModeCount>
int run_mode(int argc, char** argv, const Mode (&modes)[kModeCount], void (*set_up)() = nullptr) {
  for (const Mode& mode : modes) {
    if (argc < 2 || strcmp(argv[1], mode.name) != 0) continue;
    if (argc > 2) mode_number = strtol(argv[2], nullptr, 10);
    if (set_up != nullptr) set_up();
    mode.run();
    printf("%ld launches\n", launch_count);
    return 0;
  }
  fprintf(stderr, "usage: %s MODE [NUMBER]\nmodes:", argv[0]);
  for (const Mode& mode : modes) fprintf(stderr, " %s", mode.name);
  fprintf(stderr, "\n");
  return 2;
}
