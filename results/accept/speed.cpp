// Speed against twins and the reference or, with neither, against the card's own peak.

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <ranges>

#include "results/accept/checks.hpp"
#include "results/statistics.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

// One case's rate over that of a yardstick.
struct Share {
  Sighting seen;
  double value = 1;
  double allowance = 1;

  double credited() const { return value / allowance; }
};

std::string describe_share(const Share& share) {
  const CaseResult& result = *share.seen.result;
  return fmt::format("{} through {}{}: {} against {}", result.name, share.seen.run->device.id,
                     share.seen.run->mode == "soak" ? ", in the soak" : "",
                     format_rate(*result.rate, result.unit),
                     format_rate(*result.rate / share.value, result.unit));
}

// A card is as quick as its quicker view shows: what is slow through one backend alone is the
// driver. And one case alone may have been disturbed, unless it is slow by twice the margin.
RuleCheck check_shares(const std::vector<Share>& shares, std::string_view whose,
                       const Rules& rules) {
  const double least = rules.least_speed_share;
  std::map<std::string, std::map<std::string, double>> by_case;  // then by view, at its slowest
  std::vector<double> values;
  bool shared = false;
  for (const Share& share : shares) {
    double& lowest = by_case[share.seen.result->name]
                         .try_emplace(share.seen.run->device.id, share.credited())
                         .first->second;
    lowest = std::min(lowest, share.credited());
    values.push_back(share.value);
    shared = shared || (share.credited() < least && share.seen.sensors() &&
                        share.seen.sensors()->other_processes > 0U);
  }
  std::size_t low_on_card = 0, low_in_a_view = 0;  // a case far below counts twice
  const auto weight = [&](double share) {
    return share < least * least ? 2 : share < least ? 1 : 0;
  };
  for (const auto& [name, views] : by_case) {
    const auto [slowest, quickest] = std::ranges::minmax(views | std::views::values);
    low_on_card += weight(quickest);
    low_in_a_view += weight(slowest);
  }
  const Share worst = std::ranges::min(shares, {}, &Share::credited);
  RuleCheck check{
      ReasonKind::slow, fmt::format("At least {} of the speed of {}", format_percent(least), whose),
      fmt::format(
          "It ran at {} of the speed of {} in the median of {}, and at {} in the slowest, {}.",
          format_percent(median(values)), whose, count_of(by_case.size(), "case"),
          format_percent(worst.value), describe_share(worst)),
      Decision::undecided};
  if (std::ranges::any_of(shares, [](const Share& one) { return one.allowance < 1; })) {
    check.rule += fmt::format(", or {} in a soak", format_percent(least * rules.soak_allowance));
  }
  if (low_on_card == 0 && low_in_a_view < 2) {
    check.decision = Decision::accept;
  } else if (shared) {
    check.next = "Other processes were using the card. Test it again alone.";
  } else if (low_on_card == 0) {
    check.next =
        "It is slow through one backend only, which points at that driver. Try another version.";
  } else if (low_on_card == 1 && by_case.size() > 1) {
    check.next = "Only one case is slow. Test it again.";
  } else {
    check.decision = Decision::reject;
    check.next = "Restore stock clocks and check the cooling. If it stays as slow, return it.";
  }
  return check;
}

// The fewest that any of the maker's multiprocessors has, unless the card's generation is known.
double f32_lanes_of(const DeviceRecord& device) {
  constexpr long kFirstWideGeneration = 86;
  if (const auto at = device.platform.find("sm_"); at != std::string::npos) {
    return std::strtol(device.platform.c_str() + at + 3, nullptr, 10) >= kFirstWideGeneration ? 128
                                                                                              : 64;
  }
  const auto is_by = [&](const char* maker) {
    return (device.platform + device.name).find(maker) != std::string::npos;
  };
  return is_by("NVIDIA") || is_by("AMD") ? 64 : 8;
}

RuleCheck check_peak(const Candidate& card, const Rules& rules) {
  const DeviceRecord& device = card.record();
  const std::map<std::string, double> peaks = {
      {"arithmetic/f32", is_card(device)
                             ? 2e6 * f32_lanes_of(device) *
                                   static_cast<double>(device.compute_units * device.clock_mhz)
                             : 0},
      {"memory/read", device.peak_bytes_per_second.value_or(0)}};
  std::map<std::string, Share> best;
  for (const DeviceRuns* view : card.views) {
    for (const Sighting& seen : timed_cases(*view)) {
      const auto peak = peaks.find(seen.result->name);
      if (peak == peaks.end() || peak->second <= 0) continue;
      const Share share{seen, *seen.result->rate / peak->second,
                        seen.run->mode == "soak" ? rules.soak_allowance : 1};
      Share& kept = best.try_emplace(peak->first, share).first->second;
      if (share.credited() > kept.credited()) kept = share;
    }
  }
  RuleCheck check{
      ReasonKind::untested,
      fmt::format("With no twin or reference, at least {} of its own peak",
                  format_percent(rules.least_peak_share)),
      "There is no twin, reference or peak to set its speed against.",
      accept_if(rules.least_peak_share == 0, Decision::undecided),
      "Judge it together with the results of a sound card of its model and power limit."};
  if (best.empty()) return check;
  const Share worst = std::ranges::min(best | std::views::values, {}, &Share::credited);
  check.kind = ReasonKind::slow;
  check.measured =
      fmt::format("It reached {} of the peak that follows from its clocks and widths, in {}.",
                  format_percent(worst.value), describe_share(worst));
  check.decision = accept_if(worst.credited() >= rules.least_peak_share, Decision::undecided);
  return check;
}

}  // namespace

std::vector<RuleCheck> check_speed(const Candidate& card, const Rules& rules,
                                   const Yardsticks& yardsticks) {
  std::vector<Share> of_twins, of_reference;
  for (const DeviceRuns* view : card.views) {
    for (const Sighting& seen : timed_cases(*view)) {
      const double rate = *seen.result->rate;
      const bool soaked = seen.run->mode == "soak";
      if (const auto twins = yardsticks.twins_rate(seen)) of_twins.push_back({seen, rate / *twins});
      if (const auto alike = yardsticks.reference_rate(seen, soaked)) {
        of_reference.push_back({seen, rate / *alike});
      } else if (const auto rested =
                     soaked ? yardsticks.reference_rate(seen, false) : std::nullopt) {
        // A soak holds the card at its power limit, where it lowers its clocks as it should.
        of_reference.push_back({seen, rate / *rested, rules.soak_allowance});
      }
    }
  }
  // That is a rough comparison, so it counts only where there is no better one.
  const auto is_rough = [](const Share& share) { return share.allowance < 1; };
  if (!std::ranges::all_of(of_reference, is_rough)) std::erase_if(of_reference, is_rough);
  std::vector<RuleCheck> checks;
  if (!of_twins.empty()) checks.push_back(check_shares(of_twins, "its twins", rules));
  if (!of_reference.empty())
    checks.push_back(check_shares(of_reference, "its model's reference", rules));
  if (checks.empty()) checks.push_back(check_peak(card, rules));
  return checks;
}

}  // namespace twinbench
