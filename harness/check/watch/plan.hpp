#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <string>
#include <vector>

#include "results/inquiry/facts_json.hpp"
#include "results/inquiry/replay/facts.hpp"

// What `check` and the watchers in a program's processes tell each other. The plan travels in the
// environment. Back come a trace, one JSON object a line, a tally that all the processes share, and
// the values of steps, in files named by their digest. All three outlive a crash.
namespace twinbench::watch {

inline constexpr const char* kPlanVariable = "TWINBENCH_WATCH";

// An OpenCL device as the inventory listed it.
struct Shown {
  std::size_t index = 0;  // among those with the same platform and name
  std::string platform;
  std::string name;
};

// For `replay`: a program's watcher fills the store, and a player carries out errands from it.
struct ReplayPlan {
  std::string store;
  std::uint64_t room = 0;
  std::vector<std::string> patterns;  // of the kernels to capture
  std::uint32_t round = 0;
  std::vector<Errand> errands;
  std::vector<Blob> captures;     // one for each errand, as JSON
  std::optional<Blob> graph;      // in place of errands: a GraphCapture, whose steps it takes
  std::vector<Extent> addresses;  // that their memory needs
};

struct Plan {
  Setup setup;
  std::string program;  // twinbench itself
  std::string trace;
  std::string tally;
  std::string values;  // a folder
  std::vector<Shown> shown;
  bool show_all = false;  // under a simulator, whose device is the only one
  // For a program that takes a platform or a device by its number, or sorts out the GPUs itself:
  // each is listed several times, and calls itself a GPU.
  bool obliging = false;
  bool plain_buffers = false;  // with no guard zones
  ReplayPlan replay;
};

TWINBENCH_JSON(Shown, kRequired, index, platform, name)
TWINBENCH_JSON(ReplayPlan, kRequired, store, room, patterns, round, errands, captures, graph,
               addresses)
TWINBENCH_JSON(Plan, kRequired, setup, program, trace, tally, values, shown, show_all, obliging,
               plain_buffers, replay)

// It starts as zeros, and its size is fixed, however long the program runs.
struct Tally {
  using Count = std::atomic<std::uint64_t>;

  struct Kernel {
    Count key;     // 0 while the entry is free
    Count number;  // its place in the table, from 1
    Count launches;
    Count longest_ns;
    // By its code, unless that `is_unread`.
    std::atomic<bool> has_atomics, reads_clock, is_unread, has_local_memory;
    std::array<char, 200> name;
  };

  Count launches, results, launch_steps, nan_steps;
  Count questions, answers;
  Count bytes_kept, bytes_inspected;
  Count gaps;                         // a bit for each Gap
  Count waiting;                      // threads in a call that waits for the device
  Count inside;                       // threads in any call
  Count queued;                       // launches since such a call last returned
  Count user_events;                  // made and not yet set
  Count last_kernel;                  // its entry, from 1
  std::atomic<double> last_progress;  // monotonic_seconds()
  std::atomic<bool> asked_opencl, opened_device, overridden, overlaps;
  std::atomic<bool> needs_plain_buffers;  // it made a call that guard zones would spoil
  std::array<Kernel, 2048> kernels;
};

}  // namespace twinbench::watch
