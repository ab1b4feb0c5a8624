// From the rulings on each capture to the answer of a replay.

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <tuple>

#include "platform/add_once.hpp"
#include "results/inquiry/replay/series.hpp"
#include "results/inquiry/steps.hpp"
#include "results/text.hpp"

namespace twinbench::watch {
namespace {

constexpr const char* kLookForRaces =
    "Run `twinbench check` on the program, which finds races and reads of unset memory. If it "
    "finds "
    "none, replay beside two more cards of this model: here, or elsewhere from the captures of "
    "--out.";

constexpr const char* kReturnIt =
    "Take this card out of work. If it still differs at stock clocks, return it, with the capture "
    "that --out writes.";

std::string why_not_judged(const Series& series) {
  switch (series.ruling.outcome) {
    case Outcome::changes_nothing:
      return "it changed no memory";
    case Outcome::reads_clock:
      return "it reads the clock";
    case Outcome::has_atomics:
      return "it varies, and has atomics";
    case Outcome::varies_on_twins:
      return "it varies on several twins, as a race or a read of unset memory does";
    default:
      return series.failures.empty() ? "it was not repeated" : series.failures[0].failure;
  }
}

std::vector<std::string> devices_of(const std::vector<const Showing*>& showings) {
  std::vector<std::string> ids;
  for (const Showing* showing : showings) ids.push_back(showing->device);
  return ids;
}

// A kernel is judged if any of its captures is.
void add_to_kernel(ReplayedKernel& kernel, const Series& series) {
  const Ruling& ruling = series.ruling;
  std::set<std::string> answers;
  for (const Showing& showing : series.twins) {
    if (showing.rounds.empty()) continue;
    answers.insert(showing.answers.begin(), showing.answers.end());
    auto own = std::ranges::find(kernel.devices, showing.device, &KernelOnDevice::device);
    if (own == kernel.devices.end()) own = kernel.devices.insert(own, {showing.device});
    own->repeats += showing.repeats();
    for (const Repeats& round : showing.rounds) {
      own->seconds_each = std::max(own->seconds_each, round.seconds_each);
      kernel.placed |= round.parts > 0;
    }
    own->distinct_answers = std::max<std::uint64_t>(own->distinct_answers, showing.answers.size());
    if (ruling.outcome >= Outcome::one_answer) {
      own->judged_repeats += showing.repeats();
      own->differing_repeats += showing.repeats_unlike(
          ruling.suspects.empty() ? showing.usual_answer() : *ruling.agreeing[0]->answers.begin());
    }
    kernel.repeats += showing.repeats();
  }
  kernel.distinct_answers = std::max<std::uint64_t>(kernel.distinct_answers, answers.size());
  kernel.judged |= ruling.outcome >= Outcome::one_answer;
  if (ruling.outcome < Outcome::one_answer && kernel.reason.empty())
    kernel.reason = why_not_judged(series);
}

std::vector<ReplayedKernel> kernels_of(const Replay& replay, const AllSeries& all_series) {
  std::map<std::string, ReplayedKernel> by_name;
  for (const Series& series : all_series)
    add_to_kernel(by_name[replay.captures[series.capture].capture.kernel], series);
  for (const auto& [name, obstacle] : replay.obstacles) {
    if (by_name[name].reason.empty()) by_name[name].reason = obstacle;
  }
  std::vector<ReplayedKernel> kernels;
  for (auto& [name, kernel] : by_name) {
    kernel.name = name;
    kernels.push_back(kernel);
  }
  return kernels;
}

Finding finding_against(const Suspect& suspect, const Capture& capture, const Ruling& ruling) {
  const Showing& own = *suspect.showing;
  const std::uint64_t unlike = own.repeats_unlike(*ruling.agreeing[0]->answers.begin());
  const bool is_guilty = ruling.outcome == Outcome::departs && suspect.chance <= kMostChance;
  std::uint64_t of_twins = 0;
  for (const Showing* twin : ruling.agreeing) of_twins += twin->repeats();
  return {
      .kind = is_guilty ? Kind::differs : Kind::unrepeatable,
      .kernel = capture.kernel,
      .device = own.device,
      .message = unlike == 0
                     ? fmt::format("kernel `{}` gave another answer in the program than in any "
                                   "of its {}",
                                   capture.kernel, count_of(own.repeats(), "repeat"))
                     : fmt::format("kernel `{}` gave another answer than on its twins in {} of {}",
                                   capture.kernel, format_count(unlike),
                                   count_of(own.repeats(), "repeat")),
      .evidence = {fmt::format("{} always gave one answer{}.",
                               list_of(devices_of(ruling.agreeing), 4),
                               of_twins > 0 ? ", in " + count_of(of_twins, "repeat") : ""),
                   fmt::format("It differed in {} of {}. If the devices were alike, the chance "
                               "of that would be {:.1g}.",
                               suspect.differing_rounds, count_of(suspect.rounds, "round"),
                               suspect.chance)},
      .next = is_guilty ? kReturnIt
              : capture.has_atomics
                  ? "Its atomics may come in another order on a card that other programs use. "
                    "Stop those, and replay it again."
                  : fmt::format("Give it more time, with {} and a longer --duration. {}",
                                shell_command({"--kernel", capture.kernel}), kLookForRaces),
      .accuses_code = false,
      .launch = capture.launch,
      .chance = suspect.chance};
}

Finding finding_against(const Search::Evidence& evidence, const std::string& device,
                        const Capture& capture) {
  std::vector<std::string> numbers;
  for (const std::uint64_t id : evidence.multiprocessors) numbers.push_back(std::to_string(id));
  Finding finding{
      .kind = Kind::differs,
      .kernel = capture.kernel,
      .device = device,
      .message = fmt::format("kernel `{}` gives another answer where it may use multiprocessors {}",
                             capture.kernel, list_of(numbers, numbers.size())),
      .evidence = {fmt::format(
                       "Placed on those, it differed in {} of {}; on others, in none of {}.",
                       format_count(evidence.differing_repeats),
                       count_of(evidence.repeats, "repeat"),
                       format_count(evidence.repeats_elsewhere)),
                   fmt::format("That was so in {}. If the multiprocessors were alike, the chance "
                               "of that would be {:.1g}.",
                               count_of(evidence.rounds, "round"), evidence.chance)},
      .next = kReturnIt,
      .accuses_code = false,
      .launch = capture.launch,
      .chance = evidence.chance,
      .multiprocessors = {evidence.multiprocessors.begin(), evidence.multiprocessors.end()}};
  if (capture.reads_clock) {
    finding.evidence.emplace_back(
        "Its code reads the clock or its multiprocessor's number. If it treats these apart on "
        "purpose, this says nothing against the card.");
  }
  return finding;
}

// Where there are no twins that agree, nothing says what is chance.
Finding finding_without_suspect(const Series& series, const Capture& capture) {
  const Showing& most = *std::ranges::max_element(series.twins, {}, [](const Showing& one) {
    return one.rounds.empty() ? 0 : one.answers.size();
  });
  Finding finding{.kind = Kind::unrepeatable,
                  .kernel = capture.kernel,
                  .device = most.device,
                  .next = kLookForRaces,
                  .accuses_code = false,
                  .launch = capture.launch,
                  .chance = 1};
  if (most.answers.size() > 1) {
    finding.message = fmt::format("kernel `{}` gave {} from the same memory", capture.kernel,
                                  count_of(most.answers.size(), "answer"));
    const std::uint64_t unusual = most.repeats_unlike(most.usual_answer());
    finding.evidence.push_back(
        unusual == 0 ? "Its repeats agree, but not with its launch in the program."
                     : fmt::format("{} of {} differ from the usual one.", format_count(unusual),
                                   count_of(most.repeats(), "repeat")));
  } else {
    finding.message =
        fmt::format("kernel `{}` has one answer on each twin, but not the same", capture.kernel);
    finding.next = "Replay it on one more card of this model, which gives a majority.";
    for (const Showing& showing : series.twins) {
      if (!showing.answers.empty())
        finding.evidence.push_back(fmt::format("{}: {}", showing.device, *showing.answers.begin()));
    }
  }
  if (const auto search = series.searches.find(most.device); search != series.searches.end()) {
    finding.evidence.emplace_back(search->second.result == Search::Result::scattered
                                      ? "It differs wherever it is placed, as a race does."
                                      : "Placing it singled out no multiprocessor in the time.");
  }
  finding.evidence.emplace_back("No twins agree, so the chance of a coincidence is unknown.");
  return finding;
}

// For each kernel and device, the one that is least likely to be chance.
std::vector<Finding> findings_of(const Replay& replay, const AllSeries& all_series) {
  std::vector<Finding> all;
  for (const Series& series : all_series) {
    const Ruling& ruling = series.ruling;
    if (ruling.outcome < Outcome::unexplained) continue;
    const Capture& capture = replay.captures[series.capture].capture;
    if (ruling.suspects.empty()) all.push_back(finding_without_suspect(series, capture));
    for (const Suspect& suspect : ruling.suspects)
      all.push_back(finding_against(suspect, capture, ruling));
    for (const auto& [device, search] : series.searches) {
      if (search.result == Search::Result::follows)
        all.push_back(finding_against(search.evidence, device, capture));
    }
  }
  std::ranges::stable_sort(all, {}, [](const Finding& one) {
    return std::tuple(one.kind != Kind::differs, one.multiprocessors.empty(), one.chance);
  });
  std::set<std::pair<std::string, std::string>> told;
  std::erase_if(all,
                [&](const Finding& one) { return !told.emplace(one.kernel, one.device).second; });
  return all;
}

// Another kind of device may be unable to load it, which says nothing against anything.
void add_failures(Answer& answer, const Replay& replay, const Series& series) {
  const std::string& kernel = replay.captures[series.capture].capture.kernel;
  const bool works_on_a_twin = std::ranges::any_of(
      series.twins, [](const Showing& showing) { return !showing.answers.empty(); });
  for (const Repeats& failed : series.failures) {
    const std::string words = fmt::format("kernel `{}`: {}", kernel, failed.failure);
    if (failed.was_launched || works_on_a_twin) {
      answer.doubts.push_back({failed.device, words,
                               "Run `twinbench check` on the program, and `twinbench accept` on "
                               "this device."});
    } else {
      add_once(answer.not_examined, fmt::format("On {}, {}.", failed.device, words));
    }
  }
}

void add_ending(Answer& answer, const Run& run) {
  if (run.gaps.contains(Gap::unwatched_process)) {
    answer.doubts.push_back(doubt_of_unwatched_process(run.device));
    add_once(answer.not_examined, gap_sentence(Gap::unwatched_process));
  }
  if (run.launches == 0) {
    answer.doubts.push_back(
        {run.device, "the program launched no kernel, and " + run.ending_text,
         run.gaps.contains(Gap::no_cupti)
             ? "Install CUPTI, through which launches in CUDA are watched."
             : "See that it can use this device, and that --device names one of its backend."});
  } else if (run.ending == Ending::working) {
    answer.not_examined.push_back("Kernels that the program would have launched after --timeout.");
  } else if (run.ending != Ending::clean) {
    answer.doubts.push_back({run.device, "the program " + run.ending_text,
                             "Run `twinbench check` on it, which looks for the reason."});
  }
}

void add_limits(Answer& answer, const Replay& replay, const AllSeries& all_series) {
  std::vector<std::string> alone;
  for (const Series& series : all_series) {
    if (series.ruling.outcome != Outcome::one_answer) continue;
    const Showing& first = *series.ruling.agreeing[0];
    if (series.ruling.agreeing.size() == 1) add_once(alone, first.device);
    const Capture& capture = replay.captures[series.capture].capture;
    const auto same =
        std::ranges::find(capture.witnesses, *first.answers.begin(), &Witness::answer);
    if (same != capture.witnesses.end()) {
      add_once(answer.notes, fmt::format("Kernel `{}` gives the bits that were recorded on {}/{}.",
                                         capture.kernel, same->host, same->id));
    }
  }
  for (const ReplayedKernel& kernel : *answer.kernels) {
    if (!kernel.reason.empty()) {
      answer.not_examined.push_back(fmt::format("{} `{}`: {}.",
                                                kernel.judged ? "Some launches of" : "Kernel",
                                                kernel.name, kernel.reason));
    }
  }
  if (replay.captures.empty()) return;
  if (!alone.empty()) {
    answer.not_examined.push_back(
        fmt::format("A wrong answer that is always the same, on {}: it takes a twin to show one.",
                    list_of(alone, 4)));
  }
  std::vector<std::string> unplaced;
  for (const ReplayedKernel& kernel : *answer.kernels) {
    if (kernel.judged && !kernel.placed) unplaced.push_back('`' + kernel.name + '`');
  }
  if (unplaced.empty()) return;
  answer.not_examined.push_back(
      std::ranges::none_of(*answer.kernels, &ReplayedKernel::placed)
          ? "Which multiprocessor gives an answer: the placement of launches was not varied."
          : fmt::format("Which multiprocessor gives the answer of {}, whose placement was not "
                        "varied: {}.",
                        count_of(unplaced.size(), "kernel"), list_of(unplaced, 4)));
}

void conclude_clean(Answer& answer) {
  std::vector<std::string> devices;
  std::uint64_t kernels = 0, fewest = std::numeric_limits<std::uint64_t>::max();
  for (const ReplayedKernel& kernel : *answer.kernels) {
    kernels += kernel.judged ? 1 : 0;
    for (const KernelOnDevice& own : kernel.devices) {
      if (own.judged_repeats == 0) continue;
      add_once(devices, own.device);
      fewest = std::min(fewest, own.judged_repeats);
    }
  }
  answer.conclusion = Cause::clean;
  answer.message = fmt::format("Clean: {} of {} always gave one answer on {}.", kernels,
                               count_of(answer.kernels->size(), "kernel"), list_of(devices, 4));
  // A fault of one in n has a chance of 5% to hide in 3 n repeats.
  answer.notes.push_back(fmt::format(
      "The fewest repeats of a kernel were {}, so a fault in fewer than one launch in {} may be "
      "missed.",
      format_count(fewest), format_count(std::max<std::uint64_t>(fewest / 3, 1))));
}

}  // namespace

Answer conclude_replay(const Replay& replay, const AllSeries& all_series) {
  Answer answer{.findings = findings_of(replay, all_series),
                .doubts = replay.record.answer.doubts,
                .kernels = kernels_of(replay, all_series)};
  for (const Run& run : replay.record.runs) add_ending(answer, run);
  for (const Series& series : all_series) add_failures(answer, replay, series);
  add_limits(answer, replay, all_series);
  // The program's own device is the one in question.
  const std::string own = replay.record.runs.empty() ? "" : replay.record.runs[0].device;
  const auto is_judged_there = [&](const ReplayedKernel& kernel) {
    return std::ranges::any_of(kernel.devices, [&](const KernelOnDevice& one) {
      return one.judged_repeats > 0 && (own.empty() || one.device == own);
    });
  };
  if (std::ranges::none_of(*answer.kernels, is_judged_there)) {
    answer.doubts.push_back({own, "no kernel could be judged",
                             answer.kernels->empty()
                                 ? "Give --kernel a pattern that fits a kernel's name."
                                 : "See what is listed as not examined."});
  }
  // Or the very kernel that the user suspects would seem to be clean.
  for (const std::string& pattern : replay.patterns) {
    const auto fits = [&](const ReplayedKernel& kernel) {
      return is_wanted(kernel.name, {pattern});
    };
    if (std::ranges::any_of(*answer.kernels, fits)) continue;
    answer.doubts.push_back({"", shell_command({"--kernel", pattern}) + " fits no kernel",
                             "Correct it. Without --kernel, --json lists every kernel's name."});
  }
  const auto conclude = [&](Cause cause, const char* title, const auto& first) {
    answer.conclusion = cause;
    answer.device = first.device;
    answer.next = first.next;
    answer.message = fmt::format(
        "{}: {}{}.", title, first.device.empty() ? "" : "on " + first.device + ", ", first.message);
  };
  if (!answer.findings.empty() && answer.findings[0].kind == Kind::differs) {
    conclude(Cause::card, "Your card", answer.findings[0]);
  } else if (!answer.findings.empty()) {
    conclude(Cause::undecided, "Undecided", answer.findings[0]);
  } else if (!answer.doubts.empty()) {
    conclude(Cause::undecided, "Undecided", answer.doubts[0]);
  } else {
    conclude_clean(answer);
  }
  return answer;
}

}  // namespace twinbench::watch
