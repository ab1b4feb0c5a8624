// Right answers and health: the judge's concerns, and what the card's whole record shows.

#include <fmt/format.h>

#include <algorithm>

#include "results/accept/checks.hpp"
#include "results/compare/vitals.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

bool is_allowed(const Rules& rules, HealthSign sign) {
  return std::ranges::count(rules.allowed_signs, sign) > 0;
}

// Replaces what `check` says of a sound card with the concerns that are `wanted`, if there are any.
RuleCheck with_concerns(RuleCheck check, const Candidate& card, Decision if_certain,
                        const auto& wanted) {
  std::vector<const Concern*> found = card.concerns;
  std::erase_if(found, [&](const Concern* concern) { return !wanted(*concern); });
  if (found.empty()) return check;
  std::ranges::stable_sort(found, {}, &Concern::in_doubt);
  const Concern& first = *found.front();
  check.decision = first.in_doubt ? Decision::undecided : if_certain;
  check.measured = first.result == nullptr ? first.message
                                           : fmt::format("{} through {}: {}", first.result->name,
                                                         first.id, first.message);
  if (!check.measured.ends_with('.')) check.measured += '.';
  for (std::size_t at = 1; at < found.size(); ++at) {
    if (found[at]->sign) check.measured += ' ' + found[at]->message;
  }
  if (first.result != nullptr && found.size() > 1)
    check.measured += fmt::format(" {} likewise.", count_of(found.size() - 1, "more case"));
  check.next = first.advice();
  return check;
}

// A card that once gave a wrong answer is not made sound by a later right one.
RuleCheck check_answers(const Candidate& card) {
  std::uint64_t iterations = 0;
  std::set<std::string_view> passed;
  Sighting wrong;
  for (const RunResult* run : card.runs) {
    for (const CaseResult& result : run->cases) {
      if (result.verdict == CaseVerdict::wrong || result.verdict == CaseVerdict::unstable)
        wrong = {run, &result};
      if (result.verdict != CaseVerdict::pass) continue;
      passed.insert(result.name);
      iterations += result.iterations;
    }
  }
  RuleCheck check{ReasonKind::failed, "Every answer is right, with no crash, hang or error"};
  if (wrong.result != nullptr) {
    check.decision = Decision::reject;
    check.measured =
        fmt::format("{} gave wrong answers on {}.", wrong.result->name, day_of(*wrong.run));
  } else {
    if (!passed.empty()) check.decision = Decision::accept;
    check.measured = fmt::format("{} passed, in {}.", count_of(passed.size(), "case"),
                                 count_of(iterations, "checked iteration"));
  }
  check = with_concerns(check, card, Decision::reject,
                        [](const Concern& one) { return one.status <= Status::fail; });
  if (wrong.result != nullptr) check.decision = Decision::reject;
  return check;
}

RuleCheck check_uncorrected(const Candidate& card, const Rules& rules,
                            const std::vector<Vitals>& history) {
  RuleCheck check{ReasonKind::unhealthy,
                  "At most " + count_of(rules.most_uncorrected_ecc_errors, "uncorrected ECC error"),
                  "The card does not count them."};
  std::optional<std::uint64_t> most;
  for (const Vitals& vitals : history) most = std::max(most, vitals.ecc_uncorrected);
  if (!most) return check;
  check.measured = fmt::format("It counted {}.", count_of(*most, "uncorrected ECC error"));
  check.decision = accept_if(
      *most <= rules.most_uncorrected_ecc_errors || is_allowed(rules, HealthSign::ecc_uncorrected),
      Decision::reject);
  for (const Concern* concern : card.concerns) {
    if (concern->sign == HealthSign::ecc_uncorrected) check.next = concern->next;
  }
  return check;
}

RuleCheck check_signs(const Candidate& card, const Rules& rules, std::string rule,
                      const std::set<HealthSign>& signs, const std::vector<std::string>& readings) {
  RuleCheck check{ReasonKind::unhealthy, std::move(rule), "The card does not report it."};
  if (!readings.empty()) {
    check.measured = join(readings, " ");
    check.decision = Decision::accept;
  }
  const auto among = [&](bool allowed) {
    return [&, allowed](const Concern& one) {
      return one.sign && signs.contains(*one.sign) && is_allowed(rules, *one.sign) == allowed;
    };
  };
  // An allowed sign is still told.
  check = with_concerns(check, card, Decision::accept, among(true));
  if (check.decision) check.decision = Decision::accept;
  return with_concerns(check, card, Decision::reject, among(false));
}

std::vector<std::string> memory_readings(const std::vector<Vitals>& history) {
  std::vector<std::string> readings;
  if (const Vitals* now = latest_with(history, &Vitals::ecc_corrected))
    readings.push_back(count_of(*now->ecc_corrected, "corrected ECC error") + '.');
  if (latest_with(history, &Vitals::remap_failed) != nullptr)
    readings.emplace_back("No remapping is pending or has failed.");
  return readings;
}

std::vector<std::string> heat_readings(const Candidate& card) {
  std::optional<double> hottest, most_power;
  const auto note = [&](const std::optional<Telemetry>& sensors) {
    if (!sensors) return;
    hottest = std::max(hottest, sensors->temperature_c);
    most_power = std::max(most_power, sensors->power_w);
  };
  for (const RunResult* run : card.runs) {
    note(run->telemetry);
    for (const CaseResult& result : run->cases) {
      note(result.telemetry.reading());
      most_power = std::max(most_power, result.mean_power_w);
      for (std::size_t at = 0; result.soak && at < result.soak->timeline.size(); ++at)
        hottest = std::max(hottest, result.soak->timeline[at].temperature_c);
    }
  }
  if (!hottest) return {};
  return {fmt::format("None, at up to {:.0f} °C{}.", *hottest,
                      most_power ? fmt::format(" and {:.0f} W", *most_power) : "")};
}

std::vector<std::string> link_readings(const std::vector<Vitals>& history) {
  const Vitals* now = latest_with(history, &Vitals::link);
  if (now == nullptr) return {};
  const double measured = now->link->measured_bytes_per_second;
  return {fmt::format("Generation {} x{}{}.", now->link->generation, now->link->width,
                      measured > 0 ? ", carrying " + format_rate(measured, "B/s") : "")};
}

}  // namespace

std::vector<RuleCheck> check_soundness(const Candidate& card, const Rules& rules) {
  using enum HealthSign;
  const std::vector<Vitals> history = vitals_of(card.runs);
  std::vector<RuleCheck> checks = {
      check_answers(card), check_uncorrected(card, rules, history),
      check_signs(card, rules, "No other sign of failing memory, and no grave Xid",
                  {remap_failed, remap_pending, ecc_climbing, xid}, memory_readings(history)),
      check_signs(card, rules, "No slowdown for heat or by a power brake",
                  {thermal, power_brake, hardware_slowdown}, heat_readings(card)),
      check_signs(card, rules, "A link as wide and fast as its twins', its past and its maximum",
                  {link, link_below_maximum}, link_readings(history))};
  // These are told only where they are broken.
  const auto add = [&](ReasonKind kind, const char* rule, Decision decision,
                       const std::set<Status>& statuses) {
    const RuleCheck check = with_concerns({kind, rule}, card, decision, [&](const Concern& one) {
      return statuses.contains(one.status);
    });
    if (check.decision) checks.push_back(check);
  };
  add(ReasonKind::differs, "The same answers as other devices", Decision::reject,
      {Status::differs});
  add(ReasonKind::intermittent, "No repeated failures", Decision::reject, {Status::intermittent});
  add(ReasonKind::drifting, "No steady loss of speed", Decision::undecided, {Status::drifting});
  add(ReasonKind::untested, "Its latest run is whole", Decision::undecided,
      {Status::incomplete, Status::untested});
  add(ReasonKind::missing, "It is still there", Decision::undecided,
      {Status::vanished, Status::silent});
  return checks;
}

}  // namespace twinbench
