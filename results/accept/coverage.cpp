// Whether enough was tested to accept a card. Too little never rejects one.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "platform/quantities.hpp"
#include "results/accept/checks.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

constexpr const char* kTestInFull = "Run twinbench accept on the card, with nothing else using it.";

RuleCheck check_memory_tested(const Candidate& card, const Rules& rules) {
  double share = 0;
  for (const RunResult* run : card.runs) share = std::max(share, run->memory_tested_share);
  const std::uint64_t bytes = card.record().memory_bytes;
  return {ReasonKind::untested,
          fmt::format("At least {} of the memory is verified",
                      format_percent(rules.least_memory_tested_share)),
          fmt::format("{} of its {} was tested.", format_percent(share),
                      bytes > 0 ? format_bytes(bytes) + " of memory" : "memory"),
          accept_if(share >= rules.least_memory_tested_share, Decision::undecided), kTestInFull};
}

RuleCheck check_multiprocessors_seen(const Candidate& card, const Rules& rules) {
  RuleCheck check{ReasonKind::untested,
                  fmt::format("At least {} of the multiprocessors do checked work",
                              format_percent(rules.least_multiprocessors_seen_share)),
                  "These results do not tell which ones worked."};
  std::optional<std::uint64_t> seen;
  for (const RunResult* run : card.runs) {
    if (run->coverage) seen = std::max(seen, run->coverage->multiprocessors_seen);
  }
  const std::uint64_t all = card.record().compute_units;
  if (!seen || all == 0) return check;
  check.measured =
      fmt::format("{} of its {} did checked work.", *seen, count_of(all, "multiprocessor"));
  check.decision = accept_if(static_cast<double>(*seen) >=
                                 rules.least_multiprocessors_seen_share * static_cast<double>(all),
                             Decision::undecided);
  check.next = "Test it with the whole card to itself: MPS can hide multiprocessors.";
  return check;
}

// A file gives the cause of a skip only in words. A case that the device cannot do is skipped while
// others of its workload pass; a busy card's reason says so.
RuleCheck check_required_cases(const Candidate& card, const Rules& rules) {
  std::set<std::string> passed, skipped;  // cases, and among the first their workloads too
  const auto workload_of = [](const std::string& name) { return name.substr(0, name.find('/')); };
  for (const RunResult* run : card.runs) {
    for (const CaseResult& result : run->cases) {
      // A failure is told by another rule.
      if (result.verdict != CaseVerdict::skipped)
        passed.insert({result.name, workload_of(result.name)});
      if (result.verdict == CaseVerdict::skipped && !result.reason.starts_with("busy"))
        skipped.insert(result.name);
    }
  }
  std::vector<std::string> lacking, unsupported;
  for (const std::string& name : rules.required_cases) {
    if (passed.contains(name)) continue;
    (skipped.contains(name) && passed.contains(workload_of(name)) ? unsupported : lacking)
        .push_back(name);
  }
  std::string measured =
      lacking.empty()
          ? fmt::format("{} of {} ran.", rules.required_cases.size() - unsupported.size(),
                        rules.required_cases.size())
          : fmt::format("Never run: {}.", list_of(lacking, 4));
  if (!unsupported.empty())
    measured += fmt::format(" Skipped on this device: {}.", list_of(unsupported, 4));
  return {ReasonKind::untested, "The required cases run", measured,
          accept_if(lacking.empty(), Decision::undecided), kTestInFull};
}

double soak_seconds_of(const RunResult& run) {
  double seconds = 0;
  for (const CaseResult& result : run.cases) {
    if (result.soak && !result.soak->timeline.empty())
      seconds = std::max(seconds, result.soak->timeline.back().elapsed_s);
  }
  return seconds;
}

// The longest soak. The views of a card take their turns in one, and share its start.
RuleCheck check_soak(const Candidate& card, const Rules& rules) {
  constexpr double kLastTurnShare = 0.95;  // a soak ends on time, so its last case ends just before
  std::map<std::string, double> by_start;
  double seconds = 0;
  for (const DeviceRuns* view : card.views) {
    std::map<std::string, double> own;  // so that a copy of a file adds nothing
    for (const RunResult* run : view->runs)
      own[run->started] = std::max(own[run->started], soak_seconds_of(*run));
    for (const auto& [start, share] : own) seconds = std::max(seconds, by_start[start] += share);
  }
  const auto least = static_cast<double>(rules.least_soak_seconds);
  return {ReasonKind::untested,
          least > 0 ? "A soak of at least " + format_seconds(least) : "A soak is optional",
          seconds > 0 ? "It was soaked for " + format_seconds(seconds) + '.' : "It was not soaked.",
          seconds > 0 || least > 0
              ? std::optional(accept_if(seconds >= kLastTurnShare * least, Decision::undecided))
              : std::nullopt,
          "Run twinbench accept with a longer --duration."};
}

}  // namespace

std::vector<RuleCheck> check_coverage(const Candidate& card, const Rules& rules) {
  return {check_memory_tested(card, rules), check_multiprocessors_seen(card, rules),
          check_required_cases(card, rules), check_soak(card, rules)};
}

}  // namespace twinbench
