#include "harness/check/watch/playing.hpp"

#include <algorithm>

#include "harness/check/watch/trace.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench::watch {
namespace {

constexpr double kBatchSeconds = 0.05;
constexpr std::size_t kEnoughAnswers = 64;

// One errand.
class Player {
 public:
  Player(Rig& rig, const Errand& errand, Repeats& repeats)
      : rig_(rig), errand_(errand), repeats_(repeats) {}

  void run() {
    constexpr double kPlacedShare = 1.0 / 3;
    take(1);  // the driver may compile it now
    const Stopwatch one;
    take(1);
    const double each = one.seconds();
    repeats_.parts = rig_.parts(each);
    spent_ = {};
    if (!errand_.placements.empty()) {
      take_turns();
    } else {
      if (repeats_.parts > 0) sweep(kPlacedShare * errand_.seconds, each);
      go_back_to_back();
    }
    repeats_.seconds = each + spent_.seconds();
  }

 private:
  AnswerCounts take(std::size_t count, std::optional<Placement> placement = std::nullopt) {
    tally().queued = count;
    AnswerCounts answers;
    for (const ChangeSums& sums : rig_.repeat(count, placement)) ++answers[answer_of(sums)];
    for (const auto& [answer, times] : answers) repeats_.answers[answer] += times;
    tally().launches += count;
    repeats_.was_launched = true;
    return answers;
  }

  bool goes_on(double seconds) const {
    return spent_.seconds() < seconds && repeats_.count() < errand_.most_repeats &&
           repeats_.answers.size() < kEnoughAnswers;
  }

  std::size_t next_batch(std::size_t batch, double seconds) const {
    const bool was_short = seconds < std::min(kBatchSeconds, errand_.seconds / 8);
    return was_short ? std::min(2 * batch, Rig::kMostAtOnce) : batch;
  }

  void go_back_to_back() {
    const Stopwatch all;
    std::size_t batch = 1, count = 0;
    do {
      const Stopwatch turn;
      take(batch);
      count += batch;
      batch = next_batch(batch, turn.seconds());
    } while (goes_on(errand_.seconds));
    repeats_.seconds_each = all.seconds() / static_cast<double>(count);
  }

  // Each half does without the other's defect. Single parts also make a small launch reach every
  // multiprocessor, and take as many times as long for a large one.
  void sweep(double seconds, double each) {
    const std::uint32_t parts = repeats_.parts;
    for (const Placement& half : cut({0, parts}, 2)) take(1, half);
    std::uint32_t part = plan().replay.round * parts / 2;
    for (std::size_t batch = 1; each * parts < seconds && goes_on(seconds);) {
      const Stopwatch turn;
      for (std::uint32_t left = parts; left > 0 && goes_on(seconds); --left)
        take(batch, Placement{part++ % parts, 1});
      batch = next_batch(batch, turn.seconds() / 4);
    }
  }

  // Only whole cycles, so that each placement has the same chance to differ.
  void take_turns() {
    if (repeats_.parts == 0) throw Refusal("it could not be placed again");
    for (const Placement& placement : errand_.placements)
      repeats_.placed.push_back({placement, rig_.multiprocessors_of(placement)});
    spent_ = {};
    AnswerCounts all;
    for (std::size_t batch = 1;
         all.empty() || (all.size() == 1 && spent_.seconds() < errand_.seconds);) {
      const Stopwatch turn;
      for (PlacedRepeats& one : repeats_.placed) {
        for (const auto& [answer, times] : take(batch, one.placement)) {
          one.answers[answer] += times;
          all[answer] += times;
        }
      }
      batch = next_batch(batch, turn.seconds());
    }
  }

  Rig& rig_;
  const Errand& errand_;
  Repeats& repeats_;
  Stopwatch spent_;
};

}  // namespace

std::uint8_t filling_of_round() {
  const std::uint32_t turn = plan().replay.round % 4;
  return turn == 0 ? kZeroFilling : kFillings[turn - 1];
}

void play(const std::function<void()>& open_device,
          const std::function<std::unique_ptr<Rig>(Capture)>& make_rig) {
  bool is_open = false;
  const ReplayPlan& replay = plan().replay;
  for (std::size_t at = 0; at < replay.errands.size(); ++at) {
    Repeats repeats{replay.errands[at].capture};
    try {
      if (!is_open) open_device();
      is_open = true;
      if (store().free_bytes() == 0) throw Refusal("its capture could not be opened");
      Capture capture = Json::parse(store().bytes_of(replay.captures[at]));
      const std::uint64_t entry = kernel_entry(capture.kernel).number;
      const auto rig = make_rig(std::move(capture));
      tally().last_kernel = entry;
      Player(*rig, replay.errands[at], repeats).run();
      report(repeats);
    } catch (const Refusal& refusal) {
      repeats.failure = refusal.what();
      repeats.needs_luck = refusal.sequel == Refusal::Sequel::needs_luck;
      report(repeats);
      if (repeats.was_launched || refusal.sequel != Refusal::Sequel::none) return;
    }
  }
}

}  // namespace twinbench::watch
