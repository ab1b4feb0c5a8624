#pragma once

#include <algorithm>
#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "results/inquiry/facts.hpp"
#include "results/judge/status.hpp"
#include "results/model/spelling.hpp"

// What `twinbench check` and `replay` keep: the runs of a program, and the answer drawn from them.
// Member names are JSON keys.
namespace twinbench::watch {

inline constexpr int kRecordFormat = 2;  // format 1 has no numbers in quotes

// What the program is shown: one device, or with --together several.
struct Bench {
  std::string id;  // "opencl:0", or "opencl:0+opencl:1"
  std::string host;
  std::string backend;
  std::string name;
  std::string driver;
  double watchdog_seconds = 0;  // 0 where it has none
  std::uint64_t compute_units = 0;
};

// `stalled` and `working` both ran out of time, the first with nothing to show for its last half.
TWINBENCH_SPELLED_ENUM(Ending, clean, failed, crashed, stalled, working, killed)

struct Run {
  std::string device;     // its bench's id
  std::string sanitizer;  // the one that it ran under
  Setup setup;
  Ending ending = Ending::clean;
  std::string ending_text;  // "exited with status 3"
  bool aborted = false;
  bool ended_in_driver = false;  // a thread was in one of its calls
  bool read_input = false;
  std::string output;  // its start and its end, if it is long
  double seconds = 0;
  std::uint64_t peak_memory_bytes = 0;

  std::uint64_t launches = 0;
  std::uint64_t results = 0;
  // Sums over all results, so that the order of threads does not matter.
  Digest questions = 0;
  Digest answers = 0;
  std::string unfinished_kernel;  // the last one launched, if it hung or crashed before its end
  std::uint64_t queued = 0;       // launches that it was then waiting for
  bool awaits_host = false;       // commands were held back by an event that only the host sets
  bool opened_device = false;
  bool overridden = false;  // it asked for another type of device
  bool overlaps = false;    // it has several queues, maps memory, or does not wait for a transfer
  std::vector<std::string> unsettled;  // commands in no order that may or may not meet
  std::vector<KernelUse> kernels;
  std::vector<Step> steps;
  std::vector<Incident> incidents;
  std::set<Gap> gaps;

  bool used_device() const { return launches + results > 0; }
  // The others are made to learn one thing, and may be disturbed by that.
  bool is_compared() const {
    return sanitizer.empty() && setup.suspects.empty() &&
           (setup.depth == Depth::transfers || setup.depth == Depth::launches);
  }
  KernelUse use_of(const std::string& kernel) const {
    const auto found = std::ranges::find(kernels, kernel, &KernelUse::name);
    return found == kernels.end() ? KernelUse() : *found;
  }
  bool may_vary_by_design() const {
    return std::ranges::any_of(kernels,
                               [](auto& one) { return one.has_atomics || one.reads_clock; });
  }
};

TWINBENCH_SPELLED_ENUM(Kind,
                       // In the order in which one causes another.
                       api_error, out_of_bounds, unordered, misuse, uninitialised, race, nan,
                       long_kernel, crashed, hung, unrepeatable, differs)

struct Finding {
  Kind kind = Kind::differs;
  std::string kernel;
  std::string device;
  std::string message;  // a clause that can follow "Your code: "
  std::vector<std::string> evidence;
  std::string next;
  bool accuses_code = true;        // if the device is sound; otherwise it leaves the question open
  bool simulated = false;          // no device had a part in it
  std::uint64_t launch = 0;        // of its kernel, among all; 0 stands for the kernel's first
  std::vector<std::string> stack;  // of that launch or call, the innermost first
  std::string values;  // evidence that holds the user's data, and so is kept only on request
  std::optional<double> chance;                // that a replay's finding is a coincidence
  std::vector<std::uint64_t> multiprocessors;  // that its odd answers follow
};

inline std::vector<std::string> evidence_of(const Finding& finding) {
  std::vector<std::string> lines = finding.evidence;
  if (!finding.values.empty())
    lines.insert(lines.begin() + (lines.empty() ? 0 : 1), finding.values);
  return lines;
}

// What stands in the way of a conclusion, though it is no finding.
struct Doubt {
  std::string device;
  std::string message;
  std::string next;
};

// How a device did in twinbench's own cases.
struct Trial {
  std::string device;
  RunVerdict verdict = RunVerdict::untested;  // also where it failed through no fault of its own
  std::vector<std::string> failed_cases;
  Subject subject = Subject::card;  // of a failure
  std::string passes_through;       // another stack's id for the same hardware
  std::string fails_through;
};

TWINBENCH_SPELLED_ENUM(Cause, clean, code, card, driver, undecided)

struct KernelOnDevice {
  std::string device;
  std::uint64_t repeats = 0;
  std::uint64_t distinct_answers = 0;
  // In the captures that were judged.
  std::uint64_t judged_repeats = 0, differing_repeats = 0;
  double seconds_each = 0;  // of a repeat with its comparison, in its slowest round
};

// What a replay did with the captures of one kernel.
struct ReplayedKernel {
  std::string name;
  std::uint64_t repeats = 0;
  std::uint64_t distinct_answers = 0;  // the most that one capture gave, over a set of twins
  bool judged = false;
  std::string reason;  // why it was not, or some launch of it
  std::vector<KernelOnDevice> devices;
  bool placed = false;  // on some multiprocessors, and then on others
};

struct Answer {
  Cause conclusion = Cause::undecided;
  std::string device;
  std::string message;  // one sentence
  std::string next;
  std::vector<Finding> findings;
  std::vector<Finding> ignored;
  std::vector<Doubt> doubts;
  std::vector<std::string> notes;
  std::vector<std::string> not_examined;
  std::optional<std::vector<ReplayedKernel>> kernels;  // of a replay
};

struct Record {
  std::vector<std::string> command;
  double tolerance = 1e-4;
  std::vector<Bench> benches;
  std::vector<Run> runs;
  std::vector<Trial> trials;
  Answer answer;
};

}  // namespace twinbench::watch
