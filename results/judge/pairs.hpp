#pragma once

#include <set>
#include <vector>

#include "results/compare/meetings.hpp"
#include "results/judge/steps.hpp"

// The parts of judge_pairs. A link is the two pairs between two cards, by all cases.
namespace twinbench {

using Meetings = std::vector<std::vector<Meeting>>;  // as meetings_of gives them

// Pairs of the latest meetings that are far slower than others of their route, with the usual rate.
std::map<const Pair*, double> find_slow_pairs(const Meetings& meetings);
// Shows or leaves open each card's claim, by the peers that it was tested with.
void judge_pair_coverage(Hearing& hearing, const Meetings& meetings);
// The sums over the cards of several hosts.
void judge_host_pairs(Hearing& hearing);

}  // namespace twinbench
