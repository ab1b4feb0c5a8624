#include "results/inquiry/replay/search.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "results/inquiry/replay/ruling.hpp"

namespace twinbench::watch {
namespace {

constexpr std::uint32_t kPieces = 4;  // enough for a majority
constexpr int kMostAttempts = 5;      // with one set of suspects each

// The one answer that most placements gave, and no other.
std::optional<std::string> majority_of(const std::vector<PlacedRepeats>& placed) {
  std::map<std::string, std::size_t> votes;
  for (const PlacedRepeats& one : placed) {
    if (one.answers.size() == 1 && 2 * ++votes[one.answers.begin()->first] > placed.size())
      return one.answers.begin()->first;
  }
  return std::nullopt;
}

}  // namespace

std::vector<Placement> Search::placements(double seconds) const {
  constexpr std::size_t kLeastForEachSuspect = 8;
  std::vector<Placement> all(suspects_.begin(), suspects_.end());
  std::size_t wanted = kPieces;
  if (all.empty()) {
    all = cut(range_, tries_every_part_ ? parts_ : kPieces);
  } else {
    const double affordable = std::min<double>(seconds / 4 / seconds_for_each_, parts_);
    wanted = std::max(kLeastForEachSuspect * all.size(), static_cast<std::size_t>(affordable));
  }
  // Other parts in each round, and in another order.
  for (std::uint32_t at = 0; at < parts_ && all.size() < wanted; ++at) {
    const Placement other{static_cast<std::uint32_t>((rounds * wanted + at) % parts_), 1};
    if (std::ranges::count(all, other) == 0) all.push_back(other);
  }
  std::ranges::rotate(all, all.begin() + static_cast<std::ptrdiff_t>(rounds % all.size()));
  return all;
}

void Search::take(const Repeats& given, std::size_t searches) {
  constexpr int kMostQuietRounds = 4;
  ++rounds;
  repeats += given.count();
  if (!given.failure.empty() || given.placed.empty()) {
    result = Result::quiet;
    return;
  }
  seconds_for_each_ = std::max(given.seconds, 1e-6) / static_cast<double>(given.placed.size());
  const auto agreed = majority_of(given.placed);
  if (agreed && agreed_.empty()) agreed_ = *agreed;
  // Sound parts give one answer, however many of them a launch has. A race need not.
  if (agreed != agreed_) {
    // A defect of a whole cluster of multiprocessors reaches into every quarter.
    if (agreed || !suspects_.empty() || std::exchange(tries_every_part_, true))
      result = Result::scattered;
    range_ = {0, parts_};
    return;
  }
  std::vector<Placement> odd;
  for (const PlacedRepeats& one : given.placed) {
    if (one.answers.size() > one.answers.count(agreed_)) odd.push_back(one.placement);
  }
  quiet_rounds_ = odd.empty() ? quiet_rounds_ + 1 : 0;
  // A launch of few groups does not reach all of a quarter. It is quick enough to try on every
  // part.
  if (quiet_rounds_ == 2 && suspects_.empty() &&
      given.count() > std::uint64_t{parts_} * parts_ / kPieces &&
      !std::exchange(tries_every_part_, true)) {
    range_ = {0, parts_};
    quiet_rounds_ = 0;
  }
  if (quiet_rounds_ == kMostQuietRounds) result = Result::quiet;
  if (odd.empty()) return;
  if (odd[0].count > 1) {
    range_ = odd[0];
  } else if (std::ranges::all_of(odd, [&](auto& one) { return suspects_.contains(one); })) {
    weigh(given.placed, searches);
  } else {
    suspect(odd);
  }
}

// What chose the suspects is no evidence against them, so the count starts again.
void Search::suspect(const std::vector<Placement>& odd) {
  for (const Placement& one : odd) {
    if (one.count == 1) suspects_.insert(one);
  }
  evidence = {};
  luck_ = 1;
  if (++attempts_ > kMostAttempts || suspects_.size() > std::max(parts_ / 6, 1U))
    result = Result::scattered;
}

// Were the parts alike, a difference would come first on any of them.
void Search::weigh(const std::vector<PlacedRepeats>& placed, std::size_t searches) {
  ++evidence.rounds;
  luck_ *= static_cast<double>(suspects_.size()) / static_cast<double>(placed.size());
  evidence.chance = std::min(1.0, luck_ * kMostAttempts * static_cast<double>(searches));
  for (const PlacedRepeats& one : placed) {
    const bool is_suspect = suspects_.contains(one.placement);
    for (const auto& [answer, times] : one.answers) {
      (is_suspect ? evidence.repeats : evidence.repeats_elsewhere) += times;
      if (answer == agreed_) continue;
      evidence.differing_repeats += times;
      evidence.multiprocessors.insert(one.multiprocessors.begin(), one.multiprocessors.end());
    }
  }
  if (evidence.chance <= kMostChance) result = Result::follows;
}

}  // namespace twinbench::watch
