// The rounds in which launches are placed, to learn whether odd answers follow multiprocessors.

#include <algorithm>
#include <functional>
#include <set>

#include "results/inquiry/replay/series.hpp"

namespace twinbench::watch {
namespace {

using Result = Search::Result;

// By the device, and those that differ most often first.
std::map<std::string, std::vector<Series*>> begin_searches(AllSeries& all_series) {
  std::multimap<double, std::pair<Series*, std::string>, std::greater<>> by_rate;
  for (Series& series : all_series) {
    for (const Showing& showing : series.twins) {
      std::uint32_t parts = 0;
      double seconds = 1e-6;
      for (const Repeats& round : showing.rounds) {
        parts = std::max(parts, round.parts);
        seconds += round.seconds;
      }
      if (parts == 0 || showing.answers.size() < 2) continue;
      series.searches.emplace(showing.device, Search(parts));
      by_rate.insert({static_cast<double>(showing.repeats_unlike(showing.usual_answer())) / seconds,
                      {&series, showing.device}});
    }
  }
  std::map<std::string, std::vector<Series*>> waiting;
  for (const auto& [rate, one] : by_rate) waiting[one.second].push_back(one.first);
  return waiting;
}

// Atomics and the clock excuse a kernel that can be placed only if it varies wherever it is.
void rule_with_searches(Series& series) {
  std::set<std::set<std::uint64_t>> named;
  std::size_t following = 0;
  for (const auto& [device, search] : series.searches) {
    if (search.result == Result::scattered) continue;
    if (search.result == Result::follows || series.ruling.outcome != Outcome::varies_on_twins)
      series.ruling.outcome = std::max(series.ruling.outcome, Outcome::unexplained);
    if (search.result != Result::follows) continue;
    ++following;
    named.insert(search.evidence.multiprocessors);
  }
  // Cards do not share a defect's place, so that is the code's doing.
  if (following < 2 || named.size() > 1) return;
  for (auto& [device, search] : series.searches) search.result = Result::scattered;
  series.ruling.outcome = Outcome::varies_on_twins;
}

}  // namespace

void search_placements(AllSeries& all_series, ReplayLab& lab, double seconds, std::uint32_t round) {
  constexpr std::size_t kMostAtOnce = 4;
  constexpr std::uint32_t kMostRounds = 48;
  auto waiting = begin_searches(all_series);
  std::set<const Search*> begun;
  double spent = 0;
  for (const std::uint32_t end = round + kMostRounds; round < end && spent < seconds; ++round) {
    std::map<std::string, std::vector<Errand>> errands;
    for (const auto& [device, own] : waiting) {
      const std::size_t count = std::min(own.size(), kMostAtOnce);
      for (std::size_t at = 0; at < count; ++at) {
        const double share = seconds / 8 / static_cast<double>(count);
        const Search& search = **begun.insert(&own[at]->searches.at(device)).first;
        errands[device].push_back({own[at]->capture, share, 0, search.placements(share)});
      }
    }
    if (errands.empty()) break;
    std::map<std::string, double> taken;
    double longest = 0;
    for (const Repeats& repeats : lab.repeat(errands, round)) {
      longest = std::max(longest, taken[repeats.device] += repeats.seconds);
      std::vector<Series*>& own = waiting[repeats.device];
      const auto series = std::ranges::find(own, repeats.capture, &Series::capture);
      if (series == own.end()) continue;
      Search& search = (*series)->searches.at(repeats.device);
      search.take(repeats, begun.size());
      if (!repeats.failure.empty()) (*series)->failures.push_back(repeats);
      // One kernel is enough to name a device's multiprocessors.
      if (search.result != Result::open) own.erase(series);
      if (search.result == Result::follows) own.clear();
    }
    spent += longest;
  }
  for (Series& series : all_series) rule_with_searches(series);
}

}  // namespace twinbench::watch
