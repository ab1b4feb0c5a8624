#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "results/inquiry/inquiry.hpp"

// The judge's steps, in the order in which it takes them.
namespace twinbench::watch {

// An inquiry under way.
struct Inquiry {
  const Brief& brief;
  Lab& lab;
  Yardstick yardstick;
  std::vector<Bench> benches;  // that the program used, then other machines'
  std::deque<Run> runs;
  std::vector<Trial> trials;
  Answer answer;
  // What a correct program may do too: a finding only on a device that fails its own cases.
  std::vector<Finding> hints;
  std::map<std::string, std::size_t> outvoted;  // benches, with the number of twins that agree

  bool is_local(const Bench& bench) const;
  // Its watched runs so far, in their order.
  std::vector<const Run*> runs_on(const Bench& bench) const;
  // The nth run with this setup, which is made if need be. Null if that cannot be done.
  const Run* run(const Bench& bench, const Setup& setup, std::size_t nth = 0);
  // Also after a run that ran out of time, though this one may take as long.
  const Run* run_anyway(const Bench& bench, const Setup& setup);
  // A second finding of one kind in one kernel on one device only adds its evidence. False if
  // the user has waived it.
  bool add(Finding finding);
  bool has(const Bench& bench, Kind kind) const;
  bool has_remarks(const Bench& bench) const;  // a finding or a doubt
};

inline Setup filled_with(std::uint8_t filling, Depth depth) {
  return {depth, filling, filling};
}
inline const Setup kDeepRun = filled_with(kFillings[0], Depth::launches);

// Each of these looks at the first runs of one bench.
void judge_incidents(Inquiry& inquiry, const Bench& bench);
void judge_endings(Inquiry& inquiry, const Bench& bench);
void judge_kernel_times(Inquiry& inquiry, const Bench& bench);
void judge_order(Inquiry& inquiry, const Bench& bench);
void judge_nans(Inquiry& inquiry, const Bench& bench);
void judge_repeats(Inquiry& inquiry, const Bench& bench);
void judge_untouched(Inquiry& inquiry, const Bench& bench);

void sanitize(Inquiry& inquiry);
void compare_benches(Inquiry& inquiry);
void compare_twins(Inquiry& inquiry);
void ask_for_evidence(Inquiry& inquiry);
// Tests the suspect devices, and sets the conclusion.
void weigh_findings(Inquiry& inquiry);
void list_what_was_not_examined(Inquiry& inquiry);

// Whether the way in which `check` runs the program may be why this run ended badly. It then adds
// the doubt.
bool doubt_its_conditions(Inquiry& inquiry, const Bench& bench, const Run& run);
Finding difference_from(const Bench& suspect, const Bench& other, const Parting& parting,
                        bool suspect_is_first);
std::string gap_sentence(Gap gap);
Doubt doubt_of_unwatched_process(const std::string& device);
// "exited with status 3", with the last line of its output.
std::string how_it_ended(const Run& run);

// "kernel `scale`", "argument 1 (`y`)"
std::string kernel_words(const std::string& kernel);
std::string argument_words(const Place& place);
// Sets the message and the next step of a kernel that reads fresh memory.
void word_as_unwritten(Finding& finding, const std::string& memory);
// Adds the buffer, the offset and the values on each side, which are called `one` and `other`.
void add_parting(Finding& finding, const Parting& parting, const std::string& one,
                 const std::string& other);

}  // namespace twinbench::watch
