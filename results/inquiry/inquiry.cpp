#include "results/inquiry/inquiry.hpp"

#include <algorithm>
#include <utility>

#include "platform/add_once.hpp"
#include "platform/glob.hpp"
#include "platform/input_files.hpp"
#include "results/inquiry/steps.hpp"

namespace twinbench::watch {
namespace {

// False if the program has no use for the bench.
bool make_first_runs(Inquiry& inquiry, const Bench& bench) {
  Depth depth = Depth::transfers;
  // A single run would be compared with nothing.
  const std::uint64_t fillings = std::min<std::uint64_t>(inquiry.brief.runs, kFillings.size());
  for (std::uint64_t made = 0; made < std::max<std::uint64_t>(inquiry.brief.runs, 2); ++made) {
    const auto run_at = [&](Depth how) {
      return inquiry.run(bench, filled_with(kFillings[made % fillings], how), made / fillings);
    };
    const Run* run = run_at(depth);
    if (run == nullptr) return made > 0;
    if (run->ending >= Ending::stalled || !run->opened_device) break;
    // A program that reads nothing back can only be judged by its launches.
    if (made == 0 && run->results == 0 && run->launches > 0) run_at(depth = Depth::launches);
  }
  return true;
}

void examine(Inquiry& inquiry, const Bench& bench) {
  judge_endings(inquiry, bench);
  judge_kernel_times(inquiry, bench);
  judge_incidents(inquiry, bench);
  judge_order(inquiry, bench);
  judge_repeats(inquiry, bench);
  const std::size_t compared = inquiry.runs.size();
  judge_untouched(inquiry, bench);
  // Under --runs 1 only that has made a run with another filling.
  if (inquiry.brief.runs == 1 && inquiry.runs.size() > compared && !inquiry.has_remarks(bench))
    judge_repeats(inquiry, bench);
  judge_nans(inquiry, bench);
  if (inquiry.brief.keeps_record && inquiry.runs_on(bench).front()->launches > 0)
    inquiry.run(bench, kDeepRun);
}

// The runs that were made to explain or to keep something must end well too.
void examine_later_runs(Inquiry& inquiry) {
  for (const Bench& bench : inquiry.benches) {
    if (!inquiry.is_local(bench) || inquiry.has_remarks(bench)) continue;
    judge_endings(inquiry, bench);
    judge_incidents(inquiry, bench);
  }
}

// One more run, since a stack is slow to take.
void trace_findings(Inquiry& inquiry) {
  std::vector<Finding>& findings = inquiry.answer.findings;
  const auto suspect_in = [](const Finding& finding) {
    return finding.launch > 0 ? std::to_string(finding.launch) : finding.kernel;
  };
  Setup setup;
  const Bench* bench = nullptr;
  for (const Finding& finding : findings) {
    const auto own = std::ranges::find(inquiry.brief.benches, finding.device, &Bench::id);
    if (finding.kernel.empty() || !finding.stack.empty() || own == inquiry.brief.benches.end())
      continue;
    bench = &*own;
    add_once(setup.suspects, suspect_in(finding));
  }
  const Run* run = bench == nullptr ? nullptr : inquiry.run(*bench, setup);
  if (run == nullptr) return;
  for (Finding& finding : findings) {
    for (const Incident& incident : run->incidents) {
      if (incident.kind == IncidentKind::traced && incident.subject == suspect_in(finding) &&
          incident.place.kernel == finding.kernel && finding.stack.empty())
        finding.stack = incident.stack;
    }
  }
}

void hold_gaps_against_it(Answer& answer) {
  if (answer.conclusion != Cause::clean || answer.not_examined.empty()) return;
  answer.conclusion = Cause::undecided;
  answer.message =
      "Undecided: nothing was found, but not everything was examined, as --strict asks.";
  answer.next = "See what is listed as not examined.";
}

// Differences between its benches are found afresh, together with this machine's.
void take_in(Inquiry& inquiry, const Record& other) {
  const auto append = [](auto& to, const auto& from) {
    to.insert(to.end(), from.begin(), from.end());
  };
  append(inquiry.benches, other.benches);
  append(inquiry.runs, other.runs);
  append(inquiry.trials, other.trials);
  append(inquiry.answer.doubts, other.answer.doubts);
  for (const Finding& finding : other.answer.ignored) inquiry.add(finding);
  for (const Finding& finding : other.answer.findings) {
    if (finding.kind != Kind::differs) inquiry.add(finding);
  }
}

}  // namespace

bool Inquiry::is_local(const Bench& bench) const {
  return std::ranges::count(brief.benches, bench.id, &Bench::id) > 0;
}

std::vector<const Run*> Inquiry::runs_on(const Bench& bench) const {
  std::vector<const Run*> found;
  for (const Run& run : runs) {
    if (run.device == bench.id && run.is_compared()) found.push_back(&run);
  }
  return found;
}

const Run* Inquiry::run(const Bench& bench, const Setup& setup, std::size_t nth) {
  bool ran_out_of_time = false;
  for (const Run& made : runs) {
    if (made.device != bench.id || !made.sanitizer.empty()) continue;
    if (made.setup == setup && nth-- == 0) return &made;
    ran_out_of_time |= made.ending >= Ending::stalled && made.setup.depth != Depth::order;
  }
  // Each further run would take the whole limit again.
  return ran_out_of_time && setup.depth != Depth::bare ? nullptr : run_anyway(bench, setup);
}

const Run* Inquiry::run_anyway(const Bench& bench, const Setup& setup) {
  if (!is_local(bench)) return nullptr;
  std::optional<Run> fresh = lab.run(bench, setup);
  return fresh ? &runs.emplace_back(std::move(*fresh)) : nullptr;
}

bool Inquiry::add(Finding finding) {
  const bool counts = std::ranges::none_of(brief.waivers, [&](const Waiver& waiver) {
    return waiver.kind == finding.kind && platform::matches_glob(waiver.kernel, finding.kernel);
  });
  std::vector<Finding>& findings = counts ? answer.findings : answer.ignored;
  for (Finding& known : findings) {
    if (known.kind != finding.kind || known.kernel != finding.kernel ||
        known.device != finding.device)
      continue;
    if (finding.accuses_code && !known.accuses_code) std::swap(known, finding);
    known.simulated |= finding.simulated;
    if (finding.kind == Kind::unordered && finding.message != known.message)
      finding.evidence = {"Also, " + finding.message + '.'};
    for (const std::string& line : finding.evidence) add_once(known.evidence, line);
    return counts;
  }
  findings.push_back(std::move(finding));
  return counts;
}

bool Inquiry::has(const Bench& bench, Kind kind) const {
  return std::ranges::any_of(answer.findings, [&](const Finding& finding) {
    return finding.device == bench.id && finding.kind == kind;
  });
}

bool Inquiry::has_remarks(const Bench& bench) const {
  return std::ranges::count(answer.findings, bench.id, &Finding::device) > 0 ||
         std::ranges::count(answer.doubts, bench.id, &Doubt::device) > 0;
}

Record investigate(const Brief& brief, Lab& lab) {
  Inquiry inquiry{
      brief, lab, {brief.tolerance, [&](const Step& step) { return lab.values(step); }}};
  inquiry.answer.doubts = brief.doubts;
  for (const Bench& bench : brief.benches) {
    if (!make_first_runs(inquiry, bench)) continue;
    inquiry.benches.push_back(bench);
    examine(inquiry, bench);
  }
  sanitize(inquiry);
  for (const Record& other : brief.others) take_in(inquiry, other);
  compare_benches(inquiry);
  compare_twins(inquiry);
  examine_later_runs(inquiry);
  ask_for_evidence(inquiry);
  weigh_findings(inquiry);
  trace_findings(inquiry);
  list_what_was_not_examined(inquiry);
  if (brief.strict) hold_gaps_against_it(inquiry.answer);
  const bool has_command = !brief.command.empty() || brief.others.empty();
  return {has_command ? brief.command : brief.others.front().command,
          brief.tolerance,
          inquiry.benches,
          {inquiry.runs.begin(), inquiry.runs.end()},
          inquiry.trials,
          inquiry.answer};
}

}  // namespace twinbench::watch
