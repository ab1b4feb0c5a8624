#include "harness/supervisor/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <future>
#include <set>

#include "harness/hosts/host_rounds.hpp"
#include "harness/supervisor/context.hpp"
#include "harness/supervisor/head_start.hpp"
#include "harness/supervisor/resuming.hpp"
#include "harness/supervisor/schedule.hpp"
#include "platform/add_once.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/system.hpp"
#include "results/judge/judgement.hpp"
#include "results/judge/verdict.hpp"
#include "results/reference/models.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

CaseList cases_to_run(const Catalogue& catalogue, const RunOptions& options) {
  std::vector<const PlannedCase*> named;
  named.reserve(options.selection.cases.size());
  for (const std::string& name : options.selection.cases)
    named.push_back(&find_case(catalogue, name));
  CaseList cases;
  for (const PlannedCase& planned : catalogue) {
    const bool on_ladder = !planned.info().below.empty();
    if (named.empty() ? !(on_ladder && (options.selection.quick || options.split))
                      : std::ranges::count(named, &planned) > 0) {
      cases.push_back(&planned);
    }
  }
  if (options.answer_only) {
    std::erase_if(cases, [&](const PlannedCase* planned) {
      return planned->info().input_path.empty() || (named.empty() && !planned->info().answers);
    });
    if (cases.empty()) throw InputError("--answer needs input of your own, such as --data DIR");
  }
  // The base cases come first, so that a run cut short has touched every workload.
  std::ranges::stable_partition(cases, [](auto* one) { return one->info().below.empty(); });
  return cases;
}

std::vector<ChosenDevice> find_devices(const Inventory& inventory, const RunOptions& options,
                                       Console& console, std::vector<std::string>& gaps) {
  const auto explain = [](const Absence& absence) {
    return fmt::format("{}: {}. Fix: {}", absence.source, absence.reason, absence.fix);
  };
  for (const Absence& absence : inventory.failing_drivers()) gaps.push_back(explain(absence));
  try {
    auto chosen = choose_devices(inventory, options.devices);
    for (const Absence& absence : inventory.absences) {
      if (absence.gravity == Absence::Gravity::odd ||
          absence.gravity == Absence::Gravity::hides_card)
        console.say(explain(absence));
    }
    return chosen;
  } catch (const EnvironmentError& error) {
    for (const Absence& absence : inventory.absences) console.say(explain(absence));
    if (const auto limit = platform::tight_limit()) console.say("twinbench: " + *limit);
    auto lost = lost_devices(inventory, options);
    if (lost.empty()) throw;
    gaps.emplace_back(error.what());
    return lost;
  }
}

// The cards that are there are still tested, but nothing else may pass in place of a lost one.
void note_missing_cards(std::vector<ChosenDevice>& devices, std::uint64_t expected,
                        std::vector<std::string>& gaps) {
  std::set<std::string> cards;
  for (const ChosenDevice& chosen : devices) {
    const DeviceRecord& record = chosen.device.record;
    if (!chosen.excuse && record.type == "gpu") cards.insert(record.hardware);
  }
  if (cards.size() >= expected) return;
  gaps.push_back(fmt::format("expected {} and found {}; see 'twinbench devices'",
                             count_of(expected, "GPU"), cards.size()));
  for (ChosenDevice& chosen : devices) {
    if (chosen.device.record.type != "gpu")
      chosen.excuse = "the cards that were expected are missing";
  }
}

// Two views of one card cannot share a job, and workers that run at once share the host's memory.
void prepare_for_sharing(std::vector<ChosenDevice>& devices, const RunOptions& options,
                         Console& console) {
  std::map<std::string, std::string> first_view;
  std::erase_if(devices, [&](const ChosenDevice& chosen) {
    const DeviceRecord& record = chosen.device.record;
    const auto [view, is_first] = first_view.emplace(record.hardware, record.id);
    if (is_first || !options.split) return false;
    console.say(fmt::format("{} is left out: it is the same card as {}", record.id, view->second));
    return true;
  });
  if (!options.together && !options.split && !options.soak_seconds) return;
  for (ChosenDevice& chosen : devices) chosen.device.address.memory_sharers = first_view.size();
}

std::filesystem::path make_folder(const RunOptions& options, const RunResult& common) {
  auto folder = options.out.value_or(default_folder(common));
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) {
    throw EnvironmentError(fmt::format("cannot make {}: {}", folder.string(), error.message()));
  }
  return folder;
}

std::vector<std::string> describe_answers(const CaseList& cases,
                                          const std::vector<RunResult>& results) {
  std::vector<std::string> lines;
  std::vector<std::pair<std::string, Json>> shown;
  for (const PlannedCase* planned : cases) {
    for (const RunResult& run : results) {
      const auto result = std::ranges::find(run.cases, planned->info().name, &CaseResult::name);
      if (result == run.cases.end() || result->verdict != CaseVerdict::pass) continue;
      // Two cases may work on one input.
      std::pair answer(result->input, result->answer);
      if (std::ranges::count(shown, answer) == 0) {
        const auto own = planned->definition->describe(*result);
        lines.insert(lines.end(), own.begin(), own.end());
        shown.push_back(std::move(answer));
      }
      break;
    }
  }
  return lines;
}

// Each device with the file that it starts from. A resumed run has the devices that it had, and the
// file of one that is gone stays as it is.
std::vector<std::pair<ChosenDevice, StoredResult>> starts_of(
    const std::vector<ChosenDevice>& devices, const RunOptions& options, RunResult common,
    RunOutcome& outcome) {
  std::vector<std::pair<ChosenDevice, StoredResult>> starts;
  for (const ChosenDevice& device :
       options.resumed.empty() ? devices : std::vector<ChosenDevice>()) {
    common.device = device.device.record;
    starts.push_back({device, {outcome.folder / result_file_name(common), common}});
  }
  for (StoredResult stored : options.resumed) {
    for (CaseResult& result : stored.result.cases)
      std::erase_if(result.findings,
                    [](auto& one) { return one.kind == FindingKind::other_devices; });
    if (const ChosenDevice* device = find_again(stored.result, devices)) {
      starts.emplace_back(*device, std::move(stored));
      continue;
    }
    outcome.gaps.push_back(stored.result.device.id +
                           " is gone, and was not resumed; see 'twinbench devices'");
    outcome.results.push_back(std::move(stored.result));
  }
  if (starts.empty()) throw EnvironmentError(outcome.gaps.back());
  for (const ChosenDevice& chosen : devices) {
    const std::string& id = chosen.device.record.id;
    const auto is_it = [&](const auto& start) { return start.first.device.record.id == id; };
    if (!chosen.excuse && std::ranges::none_of(starts, is_it))
      outcome.gaps.push_back(id + " has no file in the run that was resumed, and was not tested");
  }
  return starts;
}

// What ended the run may have been its disk, and has been told of.
void save_if_possible(DeviceSession& session) try {
  session.save();
} catch (const EnvironmentError&) {
  return;
}

// Runs `work`. If that ends early, notes why.
RunEnd attempt(std::vector<std::string>& gaps, Console& console,
               const std::function<void()>& work) {
  const auto note = [&](const std::exception& error, RunEnd end) {
    console.say(fmt::format("twinbench: {}", error.what()));
    gaps.emplace_back(error.what());
    return end;
  };
  try {
    work();
    return RunEnd::finished;
  } catch (const RunStopped&) {
    return RunEnd::interrupted;
  } catch (const InputError& error) {
    return note(error, RunEnd::bad_input);
  } catch (const EnvironmentError& error) {
    return note(error, RunEnd::bad_environment);
  } catch (const std::filesystem::filesystem_error& error) {
    return note(error, RunEnd::bad_environment);
  }
}

const PlannedCase& case_across_hosts(const CaseList& cases, const RunOptions& options) {
  const auto found = std::ranges::find_if(cases, [](auto* one) { return one->info().spans_hosts; });
  if (found == cases.end())
    throw InputError("--across-hosts: none of the chosen cases spans hosts; add the workload peer");
  if (!options.out)
    throw InputError("--across-hosts needs --out, with a folder that all hosts share");
  return **found;
}

// It needs neither its devices nor its input any more.
RunOutcome recall_run(const RunOptions& options) {
  RunOutcome outcome{.folder = options.resumed.front().path.parent_path()};
  for (const StoredResult& stored : options.resumed) outcome.results.push_back(stored.result);
  for (const RunResult& run : outcome.results) {
    if (run.verdict == RunVerdict::incomplete)
      outcome.gaps.push_back(run.device.id + " did not finish");
  }
  for (const Finding& finding : outcome.results.front().findings) {
    if (finding.kind == FindingKind::gpu_driver) outcome.gaps.push_back(finding.message);
  }
  for (const RunResult& run : outcome.results) {
    for (const std::string& gap : run.gaps) add_once(outcome.gaps, gap);
  }
  std::vector<RunResult> judged = outcome.results;
  outcome.exit_code = conclude_run(
      judged,
      {.expected_gpus = options.expected_gpus,
       .named_cases = {options.selection.cases.begin(), options.selection.cases.end()}},
      outcome.gaps);
  return outcome;
}

}  // namespace

RunOutcome supervise_run(RunOptions options) {
  const auto has_finished = [](const StoredResult& stored) {
    return stored.result.finished.has_value();
  };
  if (!options.resumed.empty() && std::ranges::all_of(options.resumed, has_finished))
    return recall_run(options);
  Console console;
  RunOutcome outcome;
  const platform::ScratchFolder scratch;
  options.selection.scratch = scratch.path().string();
  HeadStart start;
  const Catalogue catalogue =
      options.answer_only ? plan_beside_worker(options, start) : plan_cases(options.selection);
  const CaseList cases = cases_to_run(catalogue, options);
  // Until here Ctrl-C simply ends the program, which has nothing to keep.
  platform::catch_interrupts();
  if (!options.resumed.empty()) options.out = options.resumed.front().path.parent_path();
  const PlannedCase* of_hosts = options.across_hosts ? &case_across_hosts(cases, options) : nullptr;
  std::optional<NoticeBoard> board;
  if (of_hosts != nullptr)
    board.emplace(find_job_place(), *options.out, options.host, options.timeout_seconds);

  std::future<void> tables;
  if (options.answer_only) {
    // The verdict needs them, and should not wait for them.
    tables = std::async(std::launch::async | std::launch::deferred, [] {
      ModelTable::built_in();
      built_in_references();
    });
    start = take_head_start(options, *cases.front(), std::move(start));
  } else {
    start.inventory =
        take_inventory(backends_for(options.devices), options.host, options.timeout_seconds);
  }
  auto devices = find_devices(start.inventory, options, console, outcome.gaps);
  note_missing_cards(devices, options.expected_gpus, outcome.gaps);
  for (const std::string& gap : outcome.gaps) console.say("twinbench: " + gap);
  prepare_for_sharing(devices, options, console);
  RunResult common = start_result(options);
  // On file too, or `compare` would take a host that lost its card for a healthy one.
  for (const std::string& gap : outcome.gaps)
    common.findings.push_back({FindingKind::gpu_driver, gap});
  outcome.folder = make_folder(options, common);
  InputLedger inputs;
  std::deque<DeviceSession> sessions;
  {
    const platform::Handle claim = claim_files(options.resumed);
    for (auto& [device, file] : starts_of(devices, options, common, outcome))
      sessions.emplace_back(options, device, std::move(file), console, inputs);
  }
  sessions.front().adopt(std::move(start.worker));

  RunFacts facts{.expected_gpus = options.expected_gpus,
                 .named_cases = {options.selection.cases.begin(), options.selection.cases.end()}};
  for (const PlannedCase* planned : options.answer_only ? cases : CaseList())
    facts.named_cases.insert(planned->info().name);
  const PairPlan pairs = plan_pairs(sessions, cases);
  facts.end = attempt(outcome.gaps, console, [&] {
    schedule(sessions, cases, pairs, [&] {
      if (!board) return;
      for (const std::string& gap : test_hosts(*board, *of_hosts, pairs.party, sessions.front()))
        outcome.gaps.push_back(gap);
    });
    for (const PlannedCase* planned : cases) inputs.require_unchanged(*planned);
  });
  console.end_progress();
  if (pairs.gap) outcome.gaps.push_back(*pairs.gap);

  const std::size_t gone = outcome.results.size();
  std::vector<DeviceSession*> saved;
  for (DeviceSession& session : sessions) {
    // A refusal of the user's input must not stand in a device's record.
    if (facts.end == RunEnd::bad_input && session.result().cases.empty()) {
      session.discard();
      continue;
    }
    if (auto& mark = session.result().bookmark) {
      mark->halt = facts.end == RunEnd::interrupted ? Halt::stopped : Halt::cut_off;
      save_if_possible(session);
    }
    saved.push_back(&session);
    outcome.results.push_back(session.result());
    if (session.hindrance()) outcome.gaps.push_back(*session.hindrance());
    if (session.named()) facts.named_devices.insert(session.device().id);
  }
  const std::vector<std::string> own_gaps =
      facts.end == RunEnd::finished ? outcome.gaps : std::vector<std::string>();
  outcome.exit_code = conclude_run(outcome.results, facts, outcome.gaps);
  for (std::size_t at = 0;
       (outcome.exit_code == kExitFail || !own_gaps.empty()) && at < saved.size(); ++at) {
    // For --resume, which has only the files.
    outcome.results[gone + at].gaps = own_gaps;
    saved[at]->result() = outcome.results[gone + at];
    attempt(outcome.gaps, console, [&] { saved[at]->save(); });
  }
  outcome.answers = describe_answers(cases, outcome.results);
  return outcome;
}

}  // namespace twinbench
