#pragma once

#include <deque>
#include <vector>

#include "results/inquiry/replay/replay.hpp"
#include "results/inquiry/replay/ruling.hpp"
#include "results/inquiry/replay/search.hpp"

namespace twinbench::watch {

// One capture on one set of twins.
struct Series {
  std::size_t capture = 0;
  std::vector<Showing> twins;
  std::vector<Repeats> failures;
  Ruling ruling;
  std::map<std::string, Search> searches;  // by the device, if it varies and can be placed
};

// Rulings point into them, so they stay where they are.
using AllSeries = std::deque<Series>;

// Gives each device that varies its searches, and carries them out, in rounds from `round` on.
void search_placements(AllSeries& all_series, ReplayLab& lab, double seconds, std::uint32_t round);

Answer conclude_replay(const Replay& replay, const AllSeries& all_series);

}  // namespace twinbench::watch
