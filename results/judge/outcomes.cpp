// Runs that did not finish, and hosts and devices that are not there at all.

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "platform/quantities.hpp"
#include "results/judge/steps.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

// "at 2026-01-31T12:00:00Z, 7 h into its soak, in matrix/f16/8192 at 690 W"
std::string where_it_stood(const Bookmark& mark) {
  std::string words = "at " + mark.written;
  if (mark.soak_s > 0) words += ", " + format_seconds(mark.soak_s) + " into its soak";
  if (mark.running.empty()) return words + ", before its turn";
  if (mark.phase == Phase::pause) return words + ", in a pause";
  words += (mark.phase == Phase::steps ? ", in sharp steps of " : ", in ") + mark.running;
  return mark.power_w ? fmt::format("{} at {:.0f} W", words, *mark.power_w) : words;
}

std::string how_it_halted(const Bookmark& mark) {
  const char* how = mark.halt == Halt::going     ? "is still going, and was last heard of"
                    : mark.halt == Halt::stopped ? "was stopped on purpose"
                                                 : "was cut off";
  return fmt::format("it {} {}{}", how, where_it_stood(mark),
                     mark.halt == Halt::restart ? ", and its host has restarted since" : "");
}

std::string next_for_unfinished(const RunResult& run) {
  if (!run.bookmark)
    return "Unless it was stopped on purpose, look in dmesg and at the power supply.";
  if (run.bookmark->halt == Halt::going) return "Wait for it to end.";
  const bool is_accept = run.command.size() > 1 && run.command[1] == "accept";
  return fmt::format(
      "{}On its host, `twinbench {} --resume DIR` goes on from there.",
      run.bookmark->halt == Halt::cut_off
          ? "Look in its host's log for a kill or a restart; a restart points at the supply. "
          : "",
      is_accept ? "accept" : "run");
}

// Resuming finishes the test, and does not undo what a restart says of the supply.
void judge_halts(Hearing& hearing, const Heard& card, const RunResult& run) {
  std::vector<const Bookmark*> halts;
  for (const Resumption& resumption : run.resumptions) halts.push_back(&resumption.from);
  if (!halts.empty()) {
    hearing.note(card, fmt::format("A run was resumed {}, and each part counts once",
                                   count_of(halts.size(), "time")));
  }
  if (run.bookmark && !run.finished) halts.push_back(&*run.bookmark);
  std::erase_if(halts, [](const Bookmark* mark) {
    return mark->halt != Halt::restart || mark->running.empty() || mark->phase == Phase::pause;
  });
  if (halts.empty()) return;
  hearing.add_sign(card, HealthSign::restart, &run,
                   fmt::format("Its host went down under load{}: {}.",
                               halts.size() > 1 ? ", " + count_of(halts.size(), "time") : "",
                               where_it_stood(*halts.back())));
}

// Nothing, if the run's cases tell all.
std::optional<std::string> why_run_failed(const RunResult& run) {
  if (const auto why = why_stopped(run)) return as_sentence("The run did not finish: " + *why);
  const auto hindered = std::ranges::find(run.cases, SkipCause::hindered, &CaseResult::skip_cause);
  if (hindered != run.cases.end()) return "The run did not finish: " + hindered->reason + '.';
  if (run.bookmark && !run.finished)
    return "The run did not finish: " + how_it_halted(*run.bookmark) + '.';
  if (run.verdict == RunVerdict::incomplete || !run.finished) {
    return fmt::format("The run did not finish: it was stopped after {}, or is still going.",
                       count_of(run.cases.size(), "case"));
  }
  if (judged_verdict(run) == RunVerdict::untested) {
    const bool has_reason = !run.cases.empty() && !run.cases[0].reason.empty();
    return has_reason ? "Untested: every case was skipped: " + run.cases[0].reason
                      : "Untested: no case ran.";
  }
  if (run.verdict != RunVerdict::fail || has_failure(run)) return std::nullopt;
  return run.findings.empty() ? "The run failed." : run.findings[0].message;
}

std::string next_for_untested(const RunResult& run) {
  const auto unsuited = std::ranges::count(run.cases, SkipCause::unsuited, &CaseResult::skip_cause);
  return unsuited > 0 && unsuited == std::ssize(run.cases)
             ? "Choose cases that suit the device; `twinbench devices` shows what it has."
             : "Free the device of other work, see `twinbench devices`, and run again.";
}

// The latest run, and those before it that were cut off and have not been repeated.
void judge_runs_of(Hearing& hearing, const Heard& card, std::size_t view) {
  const DeviceRuns& device = hearing.judgement.devices[view];
  const bool tested_otherwise = std::ranges::any_of(card.card.views, [&](std::size_t other) {
    return judged_verdict(hearing.judgement.devices[other].latest()) == RunVerdict::pass;
  });
  for (const RunResult* run : device.runs | std::views::reverse) {
    if (card.sitting_of(*run).current) judge_halts(hearing, card, *run);
    const bool is_told =
        run->finished && run->verdict == RunVerdict::fail && hearing.of_failed_pairs.contains(run);
    const auto why = is_told ? std::nullopt : why_run_failed(*run);
    const Status status = run->finished ? as_status(judged_verdict(*run)) : Status::incomplete;
    const bool is_latest = run == &device.latest();
    if (!why || (!is_latest && (status == Status::untested || !card.sitting_of(*run).current)))
      continue;
    Concern& concern =
        hearing.refute(Claim::finished, status, view, {run},
                       is_latest ? *why : fmt::format("On {}: {}", day_of(*run), *why));
    concern.next = status == Status::untested ? next_for_untested(*run) : next_for_unfinished(*run);
    if (status != Status::untested || !tested_otherwise) continue;
    // The card has been tested through its other view.
    concern.explanation = Explanation::incidental;
    concern.is_finding =
        std::ranges::count(run->cases, SkipCause::unbuilt, &CaseResult::skip_cause) == 0;
  }
}

// The host's latest run counts: after a repair, its CPU may not have run again.
void judge_lost_cards(Judgement& judgement) {
  std::map<std::string, const RunResult*> latest;
  for (const DeviceRuns& device : judgement.devices) {
    const RunResult*& run = latest[device.record().host];
    if (run == nullptr || start_time(*run) < start_time(device.last_heard()))
      run = &device.last_heard();
  }
  for (const auto& [host, run] : latest) {
    for (const Finding& finding : run->findings) {
      if (finding.kind != FindingKind::gpu_driver) continue;
      judgement.concerns.push_back(
          {.status = Status::lost,
           .host = host,
           .message = finding.message,
           .step = NextStep::reset,
           .next = "See `twinbench devices`. Reload the driver or restart the host, and run again.",
           .subject = Subject::driver});
    }
  }
}

}  // namespace

void match_baselines(Hearing& hearing, const std::vector<DeviceRuns>& earlier) {
  Judgement& judgement = hearing.judgement;
  std::map<std::string, std::size_t> present;
  for (const DeviceRuns& device : judgement.devices) present.emplace(device.key, present.size());
  hearing.baselines.resize(judgement.devices.size());
  for (const DeviceRuns& before : earlier) {
    if (const auto found = present.find(before.key); found != present.end()) {
      hearing.baselines[found->second] = &before;
      continue;
    }
    const DeviceRecord& device = before.record();
    judgement.concerns.push_back(
        {.status = Status::missing,
         .host = device.host,
         .id = device.id,
         .message = fmt::format("{}{} is in the baseline, but not in these results.", device.name,
                                device.uuid ? ", " + *device.uuid + ',' : ""),
         .uuid = device.uuid,
         .next = "Test it again. If it is gone for good, leave it out with --retire."});
  }
}

void judge_hosts(Hearing& hearing) {
  Judgement& judgement = hearing.judgement;
  std::set<std::string> known, heard;
  for (const DeviceRuns& device : judgement.devices) {
    known.insert(device.record().host);
    for (const RunResult* run : device.runs) heard.insert(run->device.host);
  }
  for (const std::string& host : hearing.options.expected_hosts) {
    if (!known.insert(host).second || (heard.contains(host) && !hearing.options.accepting))
      continue;
    judgement.concerns.push_back(
        {.status = Status::missing,
         .host = host,
         .message = heard.contains(host) ? "Each of its cards has since run in another host."
                                         : "This host never reported: it has no result file.",
         .next = "See whether it is up, and run twinbench on it."});
  }
  judge_lost_cards(judgement);
}

void judge_finishing(Hearing& hearing) {
  std::vector<std::string> undated;
  for (const Heard& card : hearing.cards()) {
    if (card.was_only_read()) continue;
    for (const std::size_t view : card.card.views) {
      const DeviceRuns& device = hearing.judgement.devices[view];
      if (start_time(*device.runs.front()) == 0)
        undated.push_back(fmt::format("{} ({})", device.label, day_of(*device.runs.front())));
      judge_runs_of(hearing, card, view);
    }
    hearing.show(card, Claim::finished,
                 count_of(card.sittings.size(), "test") + " ran to the end.");
  }
  if (undated.empty()) return;
  hearing.judgement.notes.push_back(
      fmt::format("A date in the future orders nothing, so these runs clear no finding: {}.",
                  list_of(undated, 4)));
}

}  // namespace twinbench
