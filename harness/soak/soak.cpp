// A soak of one device: rounds of turns, background loads that keep a card at work, one phase of
// sharp steps, and pauses.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>
#include <mutex>
#include <thread>

#include "harness/soak/board.hpp"
#include "harness/soak/totals.hpp"
#include "harness/soak/turns.hpp"
#include "harness/supervisor/ladder.hpp"
#include "harness/supervisor/schedule.hpp"
#include "platform/awake_stopwatch.hpp"
#include "platform/files.hpp"
#include "results/statistics.hpp"

namespace twinbench {
namespace {

// The loads that fill gaps go first: each runs in the background only once it has passed.
CaseList fillers_first(CaseList cases) {
  std::ranges::stable_partition(cases, [](auto* one) { return one->info().fills_gaps; });
  return cases;
}

std::vector<double> weights_of(const CaseList& cases) {
  std::vector<double> weights;
  for (const PlannedCase* planned : cases) weights.push_back(planned->info().soak_weight);
  return weights;
}

// A short soak leaves out sizes whose iterations would eat it up.
double most_iteration_seconds(double seconds, std::size_t cases) {
  return std::min(1.0, seconds / std::min(120.0, 6.0 * static_cast<double>(cases)));
}

class DeviceSoak {
 public:
  DeviceSoak(DeviceSession& session, const CaseList& cases, const SoakPlan& plan)
      : session_(session),
        cases_(fillers_first(cases)),
        plan_(plan),
        turns_(weights_of(cases_), plan.seconds),
        ladder_(most_iteration_seconds(plan.seconds, cases.size())),
        totals_(cases.size()),
        mark_(*session.result().bookmark),
        seconds_before_(mark_.soak_s),
        last_turn_ended_(mark_.soak_s),
        // A round that was cut off is left at that, but for the first, in which each case is due.
        round_(mark_.round + (mark_.round > 0 ? 1 : 0)) {
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      const CaseResult* earlier = session.recorded(cases_[index]->info().name);
      if (earlier == nullptr) continue;
      totals_[index] = *earlier;
      ladder_.recall(*earlier);
    }
    errors_shown_ = errors_in(totals_);
    session.on_background([this](const CaseReport& report) { take_background(report); });
  }
  DeviceSoak(const DeviceSoak&) = delete;
  DeviceSoak& operator=(const DeviceSoak&) = delete;
  ~DeviceSoak() { session_.on_background({}); }

  void run() {
    while (!session_.given_up() && (round_ == 0 || last_turn_ended_ < plan_.seconds) &&
           turns_.begin_round(seconds_left())) {
      const platform::ScratchFolder folder;  // so that the rounds' generated input does not pile up
      scratch_ = folder.path().string();
      if (!run_round()) continue;
      if (!turns_.any_runs() && round_ == 0) return;
      // The card may come free again.
      if (!turns_.any_runs()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
      ++round_;
    }
    scratch_ = session_.options().selection.scratch;
    stop_background();
    record_loads();
    read_what_was_held();
  }

  void show(const std::string& phase, const std::string& running = "") {
    const std::uint64_t errors = errors_in(totals_);
    session_.change_line([&](SoakLine& line) {
      line.device = session_.device().id;
      line.phase = phase;
      line.running = running;
      line.seconds_left =
          (phase == "done" ? 0 : std::max(seconds_left(), 0.0)) + plan_.seconds_after;
      line.errors += errors - std::exchange(errors_shown_, errors);
      line.speed = speed_against_start(totals_);
    });
  }

 private:
  double elapsed() const { return seconds_before_ + awake_.seconds(); }
  double seconds_left() const { return plan_.seconds - elapsed(); }

  // False if every case sat it out.
  bool run_round() {
    bool any_tried = false;
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      if (round_ > 0 && (last_turn_ended_ >= plan_.seconds || session_.given_up())) break;
      if (round_ == 0 && !totals_[index].name.empty() && seconds_before_ > 0) {
        any_tried = true;
        continue;
      }
      step_load_if_due();
      pause_if_due();
      const auto budget = turns_.budget(index, seconds_left());
      if (!budget) continue;
      any_tried = true;
      CaseOrder order = order_for(index, *budget);
      for (const std::size_t load : passing_loads()) order.background.push_back(totals_[load].name);
      const double began = elapsed();
      const CaseReport report = take_turn(index, order);
      const std::vector<double>& ends = report.facts.times.ended_at;
      const double repeating = ends.empty() ? 0 : ends.back() - ends.front();
      const bool ran = report.result.verdict != CaseVerdict::skipped;
      const double taken = elapsed() - began;
      turns_.charge(index, taken, std::max(0.0, taken - repeating), ran);
    }
    if (any_tried) record_loads();
    return any_tried;
  }

  CaseOrder order_for(std::size_t index, double budget_seconds) const {
    CaseOrder order = session_.order_for(*cases_[index]);
    order.selection.seed += round_;
    order.selection.scratch = scratch_;
    order.effort.least_repetitions = 1;
    order.effort.most_repetitions = 100'000;
    // The timeline's rates should not rest on one sample.
    constexpr double kLeastLaterSeconds = 0.2;
    order.effort.budget_seconds = std::max(budget_seconds, round_ == 0 ? 0 : kLeastLaterSeconds);
    order.effort.stop_when_stable = false;
    // A device that has slowed down must not carry an iteration far past the end.
    constexpr double kMostOverrunSeconds = 3;
    if (round_ > 0) {
      order.effort.max_seconds =
          std::min(order.effort.max_seconds, std::max(seconds_left(), 0.0) + kMostOverrunSeconds);
    }
    order.effort.diagnose = totals_[index].failed_iterations == 0;
    return order;
  }

  CaseReport take_turn(std::size_t index, const CaseOrder& order) {
    const CaseInfo& info = cases_[index]->info();
    std::optional<std::string> objection;
    if (session_.options().selection.cases.empty()) objection = ladder_.objection(info);
    if (seconds_left() <= 0 && !info.below.empty()) objection = "the soak's time was up";
    mark_.phase = order.effort.stepped ? Phase::steps : Phase::load;
    mark_.round = round_;
    show(to_string(mark_.phase), info.name);
    CaseReport report = session_.run_case(*cases_[index], order, objection);
    // The rest of an iteration is then mostly a wait for the background, which does not grow.
    if (!order.background.empty() && report.result.rate)
      report.iteration_seconds = median(report.result.seconds);
    ladder_.learn(report);
    CaseResult& total = totals_[index];
    mark_.soak_s = last_turn_ended_ = elapsed();
    add_round(total, report, last_turn_ended_);
    if (!objection && !session_.given_up()) note_skipped_round(total, report.result);
    session_.record(total, order);
    return report;
  }

  // None on a processor, whose cores do the host's work too.
  std::vector<std::size_t> passing_loads() const {
    std::vector<std::size_t> loads;
    for (std::size_t index = 0; index < cases_.size() && session_.device().type != "cpu"; ++index) {
      if (cases_[index]->info().fills_gaps && totals_[index].verdict == CaseVerdict::pass &&
          totals_[index].details.value(kHeatsKey, true)) {
        loads.push_back(index);
      }
    }
    return loads;
  }

  std::optional<std::size_t> hottest_load() const {
    const auto loads = passing_loads();
    if (loads.empty()) return std::nullopt;
    return std::ranges::max(loads, {}, [this](std::size_t load) { return totals_[load].rate; });
  }

  void take_background(const CaseReport& report) {
    const auto total = std::ranges::find(totals_, report.result.name, &CaseResult::name);
    add_background(*total, report, elapsed());
    if (!is_failure(total->verdict)) return;
    mark_.soak_s = elapsed();
    show(to_string(mark_.phase), mark_.running);
    session_.record(*total, session_.order_for(*cases_[total - totals_.begin()]));
  }

  void record_loads() {
    for (const std::size_t load : passing_loads())
      session_.record(totals_[load], order_for(load, 0));
  }

  // Once the card is warm, and no other is stepping. A fault then points at one card.
  void step_load_if_due() {
    constexpr double kWarmShare = 0.25;
    constexpr double kStepsShare = 0.07;
    constexpr double kShareOfAllCards = 0.4;
    constexpr double kMostSeconds = 60;
    const auto load = hottest_load();
    auto& steps = session_.result().load_steps;
    if (!load || steps || session_.given_up() || elapsed() < kWarmShare * plan_.seconds) return;
    const double share =
        std::min(kStepsShare, kShareOfAllCards / static_cast<double>(plan_.devices));
    const double seconds = std::min(kMostSeconds, share * plan_.seconds);
    const double budget = seconds - turns_.fixed_seconds(*load);
    if (budget < seconds / 4 || seconds > seconds_left()) return;
    const std::unique_lock alone(plan_.stepping, std::try_to_lock);
    if (!alone) return;
    // In turns of the usual length, so that a halt loses no more than in others.
    const int turns = static_cast<int>(std::ceil(budget / kMostTurnSeconds));
    steps = {elapsed(), elapsed(), 0};
    for (int turn = 0; turn < turns; ++turn) {
      CaseOrder order = order_for(*load, budget / turns);
      order.effort.stepped = true;
      steps->count += take_turn(*load, order).load_steps;
      steps->end_s = elapsed();
    }
  }

  // A card that has cooled and dropped its clocks must be right from its first instruction on.
  void pause_if_due() {
    constexpr double kFirstShare = 0.55, kSecondsBetween = 600;
    constexpr double kPauseShare = 0.04, kLeastSeconds = 0.2, kMostSeconds = 30;
    std::vector<Pause>& pauses = session_.result().pauses;
    const double due = pauses.empty() ? std::min(kFirstShare * plan_.seconds, kSecondsBetween)
                                      : pauses.back().end_s + kSecondsBetween;
    const double seconds = std::min(kPauseShare * plan_.seconds, kMostSeconds);
    if (elapsed() < due || seconds < kLeastSeconds || 3 * seconds > seconds_left() ||
        session_.given_up() || session_.device().type == "cpu")
      return;
    std::vector<std::size_t> following;
    for (std::size_t index = 0; index < cases_.size(); ++index) {
      const CaseInfo& info = cases_[index]->info();
      if (!info.follows_pause || !totals_[index].soak) continue;
      // One that is bound starts soonest.
      following.insert(info.stays_bound ? following.begin() : following.end(), index);
    }
    if (following.empty()) return;
    stop_background();
    mark_.phase = Phase::pause;
    show(to_string(mark_.phase));
    for (Pause& pause = pauses.emplace_back(Pause{elapsed(), elapsed()});
         pause.end_s - pause.begin_s < seconds;) {
      session_.rest(std::min(1.0, pause.begin_s + seconds - pause.end_s));
      mark_.soak_s = pause.end_s = elapsed();
    }
    for (const std::size_t index : following) take_turn(index, order_for(index, 0));
  }

  // Otherwise the time since its last turn would go unverified.
  void read_what_was_held() {
    for (std::size_t index = 0; index < cases_.size() && !session_.given_up(); ++index) {
      if (cases_[index]->info().stays_bound && totals_[index].verdict == CaseVerdict::pass)
        take_turn(index, order_for(index, 0));
    }
  }

  // An order without the background stops it, and brings in its last report.
  void stop_background() {
    if (const auto load = hottest_load(); load && !session_.given_up())
      take_turn(*load, order_for(*load, 0));
  }

  DeviceSession& session_;
  CaseList cases_;
  const SoakPlan& plan_;
  SoakTurns turns_;
  Ladder ladder_;
  std::vector<CaseResult> totals_;
  Bookmark& mark_;
  double seconds_before_;  // a halt
  mutable AwakeStopwatch awake_;
  double last_turn_ended_;
  std::uint64_t round_;
  std::uint64_t errors_shown_ = 0;
  std::string scratch_;
};

}  // namespace

void soak(DeviceSession& session, const CaseList& cases, const SoakPlan& plan) {
  DeviceSoak of_device(session, cases, plan);
  of_device.run();
  of_device.show("done");
}

}  // namespace twinbench
