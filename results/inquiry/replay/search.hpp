#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "results/inquiry/replay/facts.hpp"

namespace twinbench::watch {

// Whether the odd answers of one capture on one device follow some multiprocessors. It quarters
// the device until it has suspects, and then sets those against sound parts, round after round.
class Search {
 public:
  enum class Result {
    open,
    quiet,      // no answer differs once the launch is placed
    scattered,  // they differ wherever it is placed
    follows,    // beyond chance
  };

  explicit Search(std::uint32_t parts) : parts_(parts), range_{0, parts} {}

  // For a round of at most so many seconds.
  std::vector<Placement> placements(double seconds) const;
  // `searches` is the number of those that have begun: each is a chance for a coincidence.
  void take(const Repeats& repeats, std::size_t searches);

  Result result = Result::open;
  std::uint64_t rounds = 0, repeats = 0;
  // Since the suspects have been the same.
  struct Evidence {
    std::set<std::uint64_t> multiprocessors;
    std::uint64_t rounds = 0;  // in which they differed
    std::uint64_t repeats = 0, differing_repeats = 0, repeats_elsewhere = 0;
    double chance = 1;
  } evidence;

 private:
  void suspect(const std::vector<Placement>& odd);
  void weigh(const std::vector<PlacedRepeats>& placed, std::size_t searches);

  std::uint32_t parts_;
  Placement range_;  // that is cut next
  bool tries_every_part_ = false;
  std::set<Placement> suspects_;
  std::string agreed_;
  int attempts_ = 0, quiet_rounds_ = 0;
  double luck_ = 1;              // that every difference so far fell on the suspects
  double seconds_for_each_ = 0;  // placement of the last round
};

}  // namespace twinbench::watch
