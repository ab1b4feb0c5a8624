#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "platform/glob.hpp"
#include "results/inquiry/replay/capture.hpp"

// What `replay` and its watchers tell each other. An answer is a digest of all that a launch
// changed in its memory. A round is one fresh process on each device, with the memory laid out
// anew.
namespace twinbench::watch {

inline constexpr const char* kNoChange = "0000000000000000";

// No pattern stands for all. A template's name stands for all of its instances.
inline bool is_wanted(const std::string& kernel, const std::vector<std::string>& patterns) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return platform::matches_glob(pattern, kernel) ||
                  platform::matches_glob(pattern, kernel.substr(0, kernel.find('<')));
         });
}

// The watcher chose a launch of the program's.
struct ChosenLaunch {
  std::string kernel;
  std::optional<Blob> capture;        // as JSON
  std::optional<std::string> answer;  // the program's own, unless other work may have joined in
  std::string obstacle;               // why there is no capture
  bool is_graph = false;              // the capture is a GraphCapture
};

// Of addresses.
struct Extent {
  std::uint64_t first = 0, end = 0;
  bool operator==(const Extent&) const = default;
};

// Each is widened to whole steps, and those that then overlap are joined.
inline std::vector<Extent> in_steps(std::vector<Extent> extents, std::uint64_t step) {
  std::ranges::sort(extents, {}, &Extent::first);
  std::vector<Extent> joined;
  for (const auto& [first, end] : extents) {
    if (joined.empty() || first >= joined.back().end) joined.push_back({first / step * step});
    joined.back().end = std::max(joined.back().end, (end + step - 1) / step * step);
  }
  return joined;
}

inline void add_extents(std::vector<Extent>& extents, std::span<const CapturedMemory> memories) {
  for (const CapturedMemory& memory : memories) {
    if (memory.address != 0)
      extents.push_back({memory.address, memory.address + memory.bytes_in_pages()});
  }
}

// A launch, or else rows to copy or fill.
struct GraphStep {
  std::optional<Capture> launch;  // with no memory of its own
  std::uint64_t from = 0, to = 0, from_pitch = 0, to_pitch = 0, width = 0, rows = 0;
  std::uint32_t filling = 0, filling_bytes = 0;  // in place of `from`
};

// Nothing can look at the memory between a graph's launches. So a player takes its steps one by
// one, and is watched as a program would be.
struct GraphCapture {
  std::vector<CapturedMemory> memories;
  std::vector<GraphStep> steps;
};

// The multiprocessors that a launch may use: so many parts in a row. A part is the least that the
// driver hands out.
struct Placement {
  std::uint32_t first = 0, count = 0;
  auto operator<=>(const Placement&) const = default;
};

// The sizes of the pieces differ by one at most.
inline std::vector<Placement> cut(const Placement& whole, std::uint32_t pieces) {
  std::vector<Placement> all;
  pieces = std::min(pieces, whole.count);
  for (std::uint32_t at = 0; at < pieces; ++at) {
    const std::uint32_t first = whole.count * at / pieces;
    all.push_back({whole.first + first, whole.count * (at + 1) / pieces - first});
  }
  return all;
}

using AnswerCounts = std::map<std::string, std::uint64_t>;  // how often each came

struct PlacedRepeats {
  Placement placement;
  std::vector<std::uint64_t> multiprocessors;
  AnswerCounts answers;
};

// To repeat one capture, until either limit is met.
struct Errand {
  std::uint64_t capture = 0;  // its place among them all
  double seconds = 0;
  std::uint64_t most_repeats = 0;
  // If there are any, they take equal turns until an answer differs. Otherwise the player gives
  // some of the time to placements of its own choice.
  std::vector<Placement> placements;
};

// What came of an errand.
struct Repeats {
  std::uint64_t capture = 0;
  std::string device;
  std::uint32_t round = 0;
  AnswerCounts answers;
  double seconds = 0;
  double seconds_each = 0;  // of those that were not placed
  std::string failure;
  bool was_launched = false;          // a failure before that is no doing of the device's
  bool needs_luck = false;            // it may not fail in another process
  std::uint32_t parts = 0;            // of the device; 0 if the launch cannot be placed there
  std::vector<PlacedRepeats> placed;  // for each of the errand's placements

  std::uint64_t count() const {
    std::uint64_t sum = 0;
    for (const auto& [answer, times] : answers) sum += times;
    return sum;
  }
};

TWINBENCH_JSON(ChosenLaunch, kRequired, kernel, capture, answer, obstacle, is_graph)
TWINBENCH_JSON(Extent, kRequired, first, end)
TWINBENCH_JSON(GraphStep, kRequired, launch, from, to, from_pitch, to_pitch, width, rows, filling,
               filling_bytes)
TWINBENCH_JSON(GraphCapture, kRequired, memories, steps)
TWINBENCH_JSON(Placement, kRequired, first, count)
TWINBENCH_JSON(PlacedRepeats, kRequired, placement, multiprocessors, answers)
TWINBENCH_JSON(Errand, kRequired, capture, seconds, most_repeats, placements)
TWINBENCH_JSON(Repeats, kRequired, capture, answers, seconds, seconds_each, failure, was_launched,
               needs_luck, parts, placed)

}  // namespace twinbench::watch
