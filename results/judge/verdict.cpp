#include "results/judge/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/judge/advice.hpp"
#include "results/judge/judgement.hpp"

namespace twinbench {
namespace {

// A device that nobody named may go untested, as long as another one was tested.
void note_untested(const std::vector<RunResult>& runs, const RunFacts& facts,
                   std::vector<std::string>& gaps) {
  bool any_tested = false;
  std::set<std::string> tested_cards;
  for (const RunResult& run : runs) {
    if (run.verdict != RunVerdict::untested) {
      any_tested = true;
      if (run.device.type == "gpu") tested_cards.insert(run.device.hardware);
    } else if (facts.named_devices.contains(run.device.id)) {
      gaps.push_back(run.device.id + " was asked for, and no case ran on it");
    }
  }
  if (!gaps.empty()) return;
  if (!any_tested) {
    gaps.emplace_back("no case ran on any device");
  } else if (tested_cards.size() < facts.expected_gpus) {
    gaps.emplace_back("no case ran on a card that was expected");
  }
}

void note_skipped_cases(const RunResult& run, const RunFacts& facts,
                        std::vector<std::string>& gaps) {
  for (const CaseResult& result : run.cases) {
    if (result.verdict != CaseVerdict::skipped || !facts.named_cases.contains(result.name))
      continue;
    gaps.push_back(fmt::format("{} was asked for, and skipped on {}: {}", result.name,
                               run.device.id, result.reason));
  }
  for (const Pair& pair : run.pairs.value_or(std::vector<Pair>())) {
    if (pair.verdict != CaseVerdict::skipped || !facts.named_cases.contains(pair.name)) continue;
    gaps.push_back(fmt::format("{} was asked for, and skipped from {} to {}: {}", pair.name,
                               run.device.id, pair.to, pair.reason));
  }
}

// Only all the files together show whom a failed pair points at, so each of those is told.
void fail_for_pairs(std::vector<RunResult>& runs, const Judgement& judgement) {
  for (const Concern* concern : findings_by_card(judgement)) {
    if (concern->pair == nullptr || concern->status >= Status::fail) continue;
    RunResult& run = runs[concern->run - runs.data()];
    run.verdict = RunVerdict::fail;
    if (std::ranges::count(run.findings, FindingKind::pair, &Finding::kind) == 0)
      run.findings.push_back(advised(FindingKind::pair, concern->message));
  }
}

}  // namespace

bool has_failure(const RunResult& run) {
  return std::ranges::any_of(run.cases, is_failure, &CaseResult::verdict);
}

std::optional<std::string> why_stopped(const RunResult& run) {
  const auto heat = std::ranges::find(run.findings, FindingKind::overheated, &Finding::kind);
  return heat == run.findings.end() ? std::nullopt : std::optional(heat->message);
}

RunVerdict verdict_of_cases(const RunResult& run) {
  if (has_failure(run)) return RunVerdict::fail;
  if (why_stopped(run)) return RunVerdict::incomplete;
  const bool passed = std::ranges::count(run.cases, CaseVerdict::pass, &CaseResult::verdict) > 0;
  const bool has_sent = run.pairs && std::ranges::any_of(*run.pairs, [](const Pair& pair) {
                          return pair.verdict != CaseVerdict::skipped;
                        });
  const bool has_summed = std::ranges::any_of(run.host_pairs, [&](const HostPair& pair) {
    return pair.from == run.device.host && pair.verdict != CaseVerdict::skipped && !pair.is_silent;
  });
  return passed || has_sent || has_summed ? RunVerdict::pass : RunVerdict::untested;
}

RunVerdict judged_verdict(const RunResult& run) {
  if (has_failure(run)) return RunVerdict::fail;
  if (run.verdict != RunVerdict::pass) return run.verdict;
  return run.finished ? verdict_of_cases(run) : RunVerdict::incomplete;
}

ExitCode conclude_run(std::vector<RunResult>& runs, const RunFacts& facts,
                      std::vector<std::string>& gaps) {
  for (const RunResult& run : runs) {
    if (const auto why = why_stopped(run)) gaps.push_back(run.device.id + ": " + *why);
  }
  if (facts.end == RunEnd::finished) note_untested(runs, facts, gaps);
  for (const RunResult& run : runs) note_skipped_cases(run, facts, gaps);
  // A failure stands however the run ended. Answers that differ are one, though each case passed.
  if (const Judgement judgement = judge_runs(runs); judgement.conclusion == Conclusion::fail) {
    for (RunResult& run : runs) run.verdict = judged_verdict(run);
    fail_for_pairs(runs, judgement);
    std::ranges::for_each(runs, acquit_sound_memory);
    add_cross_evidence(runs);
    return kExitFail;
  }
  if (facts.end == RunEnd::interrupted) return kExitInterrupted;
  if (facts.end == RunEnd::bad_input) return kExitUsage;
  return facts.end == RunEnd::finished && gaps.empty() ? kExitPass : kExitUntested;
}

}  // namespace twinbench
