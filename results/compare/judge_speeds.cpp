#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "results/compare/judges.hpp"
#include "results/compare/speed.hpp"
#include "results/compare/traits.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

std::string how_much_slower(const CaseResult& result, double excess, std::string_view others) {
  const double ratio = std::exp(excess);
  std::string text =
      ratio < 2 ? fmt::format("Takes {} longer than {}", format_percent(ratio - 1), others)
                : fmt::format("Takes {} times as long as {}", format_figure(ratio), others);
  if (result.rate) {
    text += fmt::format(": {} against {}", format_rate(*result.rate, result.unit),
                        format_rate(*result.rate * ratio, result.unit));
  }
  return text + '.';
}

// Whether waiting for cores accounts for half of the gap or more.
bool was_starved(const CaseResult& result, const CaseTiming& own, const CaseTiming& others) {
  const auto starved = result.details.find(kStarvedKey);
  return starved != result.details.end() && starved->is_number() &&
         2 * starved->get<double>() > std::exp(own.median) - std::exp(others.median);
}

class SpeedJudge {
 public:
  SpeedJudge(Comparison& comparison, double tolerance)
      : comparison_(comparison), tolerance_(tolerance) {}

  void among_twins(const std::vector<RowEntry>& twins) {
    std::vector<RowEntry> timed;
    std::vector<CaseTiming> timings;
    for (const RowEntry& twin : twins) {
      if (const auto timing = timing_of(*twin.result)) {
        timed.push_back(twin);
        timings.push_back(*timing);
      } else {
        set_aside(kReasons.at(SpeedOutcome::too_few), twin);
      }
    }
    if (timed.size() < 2) return;

    const TwinTimings fleet(timings);
    const bool one_processor = are_one_processor(timed);
    if (!one_processor && against_quick_minority(timed, timings, fleet)) return;
    std::optional<TraitCensus> census;
    for (std::size_t index = 0; index < timed.size(); ++index) {
      const RowEntry& twin = timed[index];
      const CaseTiming others = fleet.others_than(timings[index]);
      const double excess = timings[index].median - others.median;
      const auto outcome =
          judge_speed(timings[index], others, fleet.scatter(), timed.size(), tolerance_);
      if (!is_conclusive(outcome, twin)) continue;
      if (outcome == SpeedOutcome::slower && was_starved(*twin.result, timings[index], others)) {
        set_aside(kStarved, twin);
        continue;
      }
      if (one_processor) sharers_[twin.device].lead += outcome == SpeedOutcome::slower ? 1 : -1;
      if (outcome != SpeedOutcome::slower) continue;
      if (one_processor && !exceeds_scheduling_noise(timings[index], others)) {
        set_aside(kOneProcessor, twin);
        continue;
      }
      if (!census) census = census_of(timed);
      const std::string who = timed.size() == 2
                                  ? "its twin " + comparison_.devices[timed[1 - index].device].label
                                  : "its " + count_of(timed.size() - 1, "twin");
      std::string message = how_much_slower(*twin.result, excess, who) + ' ' +
                            census->differences(run_of(twin), *twin.result);
      if (one_processor) {
        sharers_[twin.device].suspicions.emplace_back(twin, std::move(message));
      } else {
        comparison_.add_concern(ConcernKind::slow, twin.device, twin.result, std::move(message));
      }
    }
  }

  // Other work on a host slows a case or two; a slow device is slow in most.
  void settle_suspicions() {
    for (const auto& [device, sharer] : sharers_) {
      for (const auto& [entry, message] : sharer.suspicions) {
        if (sharer.lead > 0) {
          comparison_.add_concern(ConcernKind::slow, device, entry.result, message);
        } else {
          set_aside(kOneProcessor, entry);
        }
      }
    }
  }

  void against_baseline(const RowEntry& entry, const Conditions& conditions,
                        const DeviceRuns& baseline) {
    for (auto run = baseline.runs.rbegin(); run != baseline.runs.rend(); ++run) {
      if (const CaseResult* before = find_passed(**run, conditions)) {
        against_earlier(entry, **run, *before);
        return;
      }
    }
    set_aside(
        "Not compared with the baseline, which has no pass with the same input, revision and mode",
        entry);
  }

  void write_notes() const {
    for (const auto& [reason, aside] : asides_) {
      std::vector<std::string> labels;
      for (const std::size_t device : aside.devices)
        labels.push_back(comparison_.devices[device].label);
      comparison_.notes.push_back(fmt::format(
          "{}: {}, on {}.", reason, list_of({aside.cases.begin(), aside.cases.end()}, 3),
          labels.size() > 4 ? count_of(labels.size(), "device") : list_of(labels, 4)));
    }
  }

 private:
  struct Aside {
    std::set<std::string> cases;
    std::set<std::size_t> devices;
  };

  // A device that is one processor with its twins.
  struct Sharer {
    int lead = 0;  // the cases in which it is slower, less those in which it is not
    std::vector<std::pair<RowEntry, std::string>> suspicions;
  };

  static constexpr const char* kStarved = "Speed is inconclusive, as other work held the cores";
  static constexpr const char* kOneProcessor =
      "Speed is inconclusive, between devices that are one processor";
  static constexpr const char* kQuickerThanMost =
      "Quicker than most twins, so either it is overclocked or they are held back";
  inline static const std::map<SpeedOutcome, std::string> kReasons = {
      {SpeedOutcome::too_few, "Speed is inconclusive, with too few samples"},
      {SpeedOutcome::too_noisy, "Speed is inconclusive, with too much noise"},
      {SpeedOutcome::too_short, "Speed is inconclusive, showing only launch latency"}};

  const RunResult& run_of(const RowEntry& entry) const {
    return comparison_.devices[entry.device].latest();
  }

  bool are_one_processor(const std::vector<RowEntry>& twins) const {
    return std::all_of(twins.begin(), twins.end(), [&](const RowEntry& twin) {
      const DeviceRecord& device = run_of(twin).device;
      return device.type == "cpu" && !device.uuid && device.host == run_of(twins[0]).device.host;
    });
  }

  TraitCensus census_of(const std::vector<RowEntry>& twins) const {
    TraitCensus census;
    for (const RowEntry& twin : twins) census.add(run_of(twin), *twin.result);
    return census;
  }

  // Where most twins are slow, as after a bad update, their median is no yardstick. Returns whether
  // enough are quicker than it to be one; a few may just be overclocked, and get a note.
  bool against_quick_minority(const std::vector<RowEntry>& twins,
                              const std::vector<CaseTiming>& timings, const TwinTimings& fleet) {
    const auto judge = [&](const CaseTiming& own, const CaseTiming& others) {
      return judge_speed(own, others, fleet.scatter(), twins.size(), tolerance_);
    };
    const CaseTiming typical = fleet.typical();
    std::vector<RowEntry> quick;
    std::vector<CaseTiming> quick_timings;
    std::vector<std::size_t> rest;
    for (std::size_t index = 0; index < twins.size(); ++index) {
      if (judge(typical, timings[index]) == SpeedOutcome::slower) {
        quick.push_back(twins[index]);
        quick_timings.push_back(timings[index]);
      } else {
        rest.push_back(index);
      }
    }
    if (quick.size() < 2 || 4 * quick.size() < twins.size()) {
      if (twins.size() == 2) return false;
      for (const RowEntry& twin : quick) set_aside(kQuickerThanMost, twin);
      return false;
    }
    const CaseTiming yardstick = TwinTimings(quick_timings).typical();
    const TraitCensus of_quick = census_of(quick);
    for (const std::size_t index : rest) {
      const RowEntry& twin = twins[index];
      const auto outcome = judge(timings[index], yardstick);
      if (!is_conclusive(outcome, twin) || outcome != SpeedOutcome::slower) continue;
      if (was_starved(*twin.result, timings[index], yardstick)) {
        set_aside(kStarved, twin);
        continue;
      }
      TraitCensus census = of_quick;
      census.add(run_of(twin), *twin.result);
      comparison_.add_concern(
          ConcernKind::slow, twin.device, twin.result,
          how_much_slower(*twin.result, timings[index].median - yardstick.median,
                          "its " + count_of(quick.size(), "quickest twin")) +
              ' ' + census.differences(run_of(twin), *twin.result));
    }
    return true;
  }

  void against_earlier(const RowEntry& entry, const RunResult& run, const CaseResult& before) {
    const auto own = timing_of(*entry.result);
    const auto earlier = timing_of(before);
    const auto outcome =
        own && earlier ? judge_speed(*own, *earlier, 0, comparison_.devices.size(), tolerance_)
                       : SpeedOutcome::too_few;
    if (!is_conclusive(outcome, entry) || outcome != SpeedOutcome::slower) return;
    if (was_starved(*entry.result, *own, *earlier)) return set_aside(kStarved, entry);
    TraitCensus census = census_of({entry});
    census.add(run, before);
    comparison_.add_concern(ConcernKind::regressed, entry.device, entry.result,
                            how_much_slower(*entry.result, own->median - earlier->median,
                                            "in the baseline of " + run.started) +
                                ' ' + census.differences(run_of(entry), *entry.result));
  }

  bool is_conclusive(SpeedOutcome outcome, const RowEntry& entry) {
    const auto reason = kReasons.find(outcome);
    if (reason != kReasons.end()) set_aside(reason->second, entry);
    return reason == kReasons.end();
  }

  void set_aside(const std::string& reason, const RowEntry& entry) {
    Aside& aside = asides_[reason];
    aside.cases.insert(entry.result->name);
    aside.devices.insert(entry.device);
  }

  Comparison& comparison_;
  double tolerance_;
  std::map<std::string, Aside> asides_;
  std::map<std::size_t, Sharer> sharers_;
};

}  // namespace

void judge_speeds(Comparison& comparison, const Baselines& baselines, double tolerance) {
  SpeedJudge judge(comparison, tolerance);
  for (const CaseRow& row : comparison.rows) {
    // The devices that share a job each do another amount of it.
    if (row.conditions.mode == "split") continue;
    std::map<std::string, std::vector<RowEntry>> by_model;
    for (const RowEntry& entry : row.entries) {
      if (entry.result->verdict != CaseVerdict::pass) continue;
      by_model[model_of(comparison.devices[entry.device].record())].push_back(entry);
      if (const DeviceRuns* baseline = baselines[entry.device]) {
        judge.against_baseline(entry, row.conditions, *baseline);
      }
    }
    for (const auto& [model, twins] : by_model) {
      if (twins.size() > 1) judge.among_twins(twins);
    }
  }
  judge.settle_suspicions();
  judge.write_notes();
}

}  // namespace twinbench
