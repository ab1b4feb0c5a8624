// Whether enough was tested. Too little refutes nothing: it leaves a claim open.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "platform/quantities.hpp"
#include "results/judge/steps.hpp"
#include "results/model/case_views.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

constexpr const char* kTestInFull = "Run twinbench accept on the card, with nothing else using it.";

bool may_have_spilled(const RunResult* run) {
  return std::ranges::any_of(
      run->cases, [](const CaseResult& one) { return one.details.contains(kMayHaveSpilledKey); });
}

void judge_memory_covered(Hearing& hearing, const Heard& card,
                          const std::vector<const RunResult*>& runs) {
  double share = 0;
  for (const RunResult* run : runs) share = std::max(share, run->memory_tested_share);
  const std::uint64_t bytes = card.record.memory_bytes;
  const std::string measured =
      fmt::format("{} of its {} was tested.", format_percent(share),
                  bytes > 0 ? format_bytes(bytes) + " of memory" : "memory");
  if (share >= hearing.options.limits.least_memory_tested_share)
    return hearing.show(card, Claim::memory_covered, measured);
  if (share > 0 && is_card(card.record) && is_built_in(card.record)) {
    return hearing.cannot_test(card, Claim::memory_covered, "the rest of the memory",
                               measured + " The host uses that memory too.");
  }
  if (std::ranges::any_of(runs, may_have_spilled)) {
    return hearing.leave_open(
        card, "whether the tested memory was the card's own",
        {Claim::memory_covered, Standing::open,
         "The system gave no memory budget for the card, and may have put the host's memory in "
         "place of the card's.",
         "Update the card's driver, or test the card under Linux."});
  }
  hearing.leave_open(card, "the rest of the memory (fill --size 90%)",
                     {Claim::memory_covered, Standing::open, measured, kTestInFull});
}

void judge_multiprocessors(Hearing& hearing, const Heard& card,
                           const std::vector<const RunResult*>& runs) {
  std::optional<std::uint64_t> seen;
  for (const RunResult* run : runs) {
    if (run->coverage) seen = std::max(seen, run->coverage->multiprocessors_seen);
  }
  const std::uint64_t all = card.record.compute_units;
  const double least = hearing.options.limits.least_multiprocessors_seen_share;
  if (!seen || all == 0) {
    // Only NVIDIA's cards always tell a kernel where it runs.
    const bool could_tell = card.is_by("NVIDIA") && !card.is_of_first_release() && least > 0;
    return hearing.leave_open(
        card, is_card(card.record) ? "each multiprocessor by its number" : "",
        {Claim::units_covered, could_tell ? Standing::open : Standing::untestable,
         "These results do not tell which multiprocessors worked.", kTestInFull});
  }
  const std::string measured =
      fmt::format("{} of its {} did checked work.", *seen, count_of(all, "multiprocessor"));
  if (static_cast<double>(*seen) >= least * static_cast<double>(all))
    return hearing.show(card, Claim::units_covered, measured);
  // No AMD card has shown that its numbers tell all its units apart.
  hearing.leave_open(
      card, count_of(all - std::min(all, *seen), "multiprocessor"),
      {Claim::units_covered, card.is_by("AMD") ? Standing::untestable : Standing::open, measured,
       "Test it with the whole card to itself: MPS can hide multiprocessors."});
}

// Stored results are not held to cases that their release lacked.
bool is_newer_than(const std::vector<const RunResult*>& runs, const Heard& card,
                   std::string_view name) {
  constexpr std::array kSince02 = {"memory/scattered", "memory/retention", "memory/caches",
                                   "arithmetic/generated"};
  return card.is_of_first_release() ||
         (std::ranges::count(kSince02, name) > 0 &&
          std::ranges::all_of(runs, [](auto* run) { return run->version.starts_with("0.1."); }));
}

void leave_cases_open(Hearing& hearing, const Heard& card, const std::vector<std::string>& names,
                      Standing standing, std::string_view why) {
  if (names.empty()) return;
  std::set<std::string> workloads;
  for (const std::string& name : names) workloads.emplace(workload_in(name));
  hearing.leave_open(card, "cases of " + join({workloads.begin(), workloads.end()}, ", "),
                     {Claim::units_covered, standing,
                      fmt::format("{}: {}.", why, list_of(names, 4)), kTestInFull});
}

// `possible` has the cases that its twins or its reference ran.
void judge_required_cases(Hearing& hearing, const Heard& card,
                          const std::vector<const RunResult*>& runs,
                          const std::set<std::string_view>& possible) {
  std::set<std::string_view> ran;  // cases, and their workloads too
  std::map<std::string_view, const CaseResult*> skipped;
  for (const RunResult* run : runs) {
    for (const CaseResult& result : run->cases) {
      if (result.verdict != CaseVerdict::skipped) {
        ran.insert({result.name, workload_in(result.name)});  // a failure refutes another claim
      } else if (!skipped.contains(result.name) || result.skip_cause == SkipCause::unsuited) {
        skipped[result.name] = &result;
      }
    }
  }
  std::vector<std::string> required = hearing.options.limits.required_cases;
  const bool by_default = required == Limits().required_cases;
  std::erase_if(required, Limits::is_of_pairs);  // see pair_coverage.cpp
  std::vector<std::string> lacking, too_new;
  std::size_t count = 0;
  for (const std::string& name : required) {
    const CaseResult* skip = skipped.contains(name) ? skipped.at(name) : nullptr;
    const Term what = name != "arithmetic/tensor" ? name
                      : is_card(card.record)      ? "tensor cores"
                                                  : "";
    if (ran.contains(name)) {
      ++count;
    } else if (skip == nullptr) {
      (by_default && is_newer_than(runs, card, name) ? too_new : lacking).push_back(name);
    } else {
      const bool cannot = skip->skip_cause == SkipCause::unsuited && !possible.contains(name) &&
                          ran.contains(workload_in(name));
      const bool unbuilt = skip->skip_cause == SkipCause::unbuilt;
      hearing.leave_open(
          card, what,
          {Claim::units_covered, cannot ? Standing::untestable : Standing::open,
           fmt::format("{} was skipped: {}.", name, skip->reason),
           unbuilt ? "Test it with the released tarball, which has kernels for every card, or take "
                     "the case out of required_cases."
                   : kTestInFull,
           unbuilt ? std::optional(Subject::twinbench) : std::nullopt});
    }
  }
  if (count > 0 || required.empty())
    hearing.show(
        card, Claim::units_covered,
        fmt::format("{} of the {} ran.", count, count_of(required.size(), "required case")));
  leave_cases_open(hearing, card, lacking, Standing::open, "Never run");
  leave_cases_open(hearing, card, too_new, Standing::untestable,
                   "Not in the release that wrote these results");
}

void judge_soak_length(Hearing& hearing, const Heard& card) {
  constexpr double kLastTurnShare = 0.95;  // a soak ends on time, so its last case ends just before
  const double seconds =
      std::ranges::max_element(card.sittings, {}, &Sitting::soak_seconds)->soak_seconds;
  const auto least = static_cast<double>(hearing.options.limits.least_soak_seconds);
  if (seconds > 0 && seconds >= kLastTurnShare * least) return;
  hearing.leave_open(card, "long load (--duration 10m)",
                     {Claim::speed_sustained, least > 0 ? Standing::open : Standing::untestable,
                      seconds > 0 ? "It was soaked for only " + format_seconds(seconds) + '.'
                                  : "It was not soaked.",
                      "Run twinbench accept with a --duration of " + format_seconds(least) + '.'});
}

}  // namespace

void judge_coverage(Hearing& hearing) {
  std::map<std::string, std::set<std::string_view>> possible;  // by model and backend
  const auto learn = [&](const RunResult& run) {
    auto& names = possible[model_of(run.device)];
    for (const CaseResult& result : run.cases) {
      if (result.verdict == CaseVerdict::pass) names.insert(result.name);
    }
  };
  std::ranges::for_each(*hearing.options.references, learn);
  for (const DeviceRuns& device : hearing.judgement.devices) learn(device.latest());
  for (const Heard& card : hearing.cards()) {
    if (card.was_only_read()) continue;
    const std::vector<const RunResult*> runs = runs_of(hearing.judgement, card.card);
    judge_memory_covered(hearing, card, runs);
    judge_soak_length(hearing, card);
    judge_required_cases(hearing, card, runs, possible.at(model_of(card.record)));
    judge_multiprocessors(hearing, card, runs);
  }
}

}  // namespace twinbench
