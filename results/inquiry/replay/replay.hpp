#pragma once

#include <map>
#include <string>
#include <vector>

#include "results/inquiry/record.hpp"
#include "results/inquiry/replay/facts.hpp"

// The judge of `replay`. It shares the time among the captures, and asks for more rounds of those
// that differ until chance is ruled out.
namespace twinbench::watch {

// Supplies facts, and concludes nothing.
class ReplayLab {
 public:
  virtual ~ReplayLab() = default;

  // One round: each bench's errands, by its id, all benches at once.
  virtual std::vector<Repeats> repeat(const std::map<std::string, std::vector<Errand>>& errands,
                                      std::uint32_t round) = 0;
};

struct ReplayedCapture {
  Capture capture;
  std::optional<std::string> own_answer;  // in the program's run
  bool has_differed = false;              // and nothing excused that
};

struct Replay {
  // With the benches, and the program's run if there was one. The judge adds the answer.
  Record record;
  double seconds = 0;
  std::vector<std::string> patterns;  // of --kernel
  std::vector<ReplayedCapture> captures;
  std::map<std::string, std::string> obstacles;  // by kernel: why a launch has no capture
};

// Each capture gets, as its witnesses, the devices that agreed on it.
void judge_replay(Replay& replay, ReplayLab& lab);

}  // namespace twinbench::watch
