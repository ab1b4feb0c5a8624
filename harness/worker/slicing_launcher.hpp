#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "harness/worker/launch_gate.hpp"
#include "harness/worker/listener.hpp"
#include "harness/worker/slicer.hpp"
#include "harness/worker/timing.hpp"

namespace twinbench {

// Launches and times one slice at a time: a long queue trips a watchdog as a long kernel does.
class SlicingLauncher final : public Launcher {
 public:
  SlicingLauncher(Device& device, Listener& listener, const Effort& effort,
                  LaunchGate::Rank rank = LaunchGate::Rank::foreground)
      : device_(device), listener_(listener), effort_(effort), rank_(rank) {}

  void launch(const Slicing& slicing, Range range,
              const std::function<void(Range)>& enqueue) override;
  void checkpoint() const override { listener_.checkpoint(); }

  bool in_background() const { return rank_ == LaunchGate::Rank::background; }
  // Of all its launches, a poison's and a check's too.
  double busy_seconds() const { return busy_seconds_; }
  // Once the launches from here on have used up the time limit, the next one throws Skip.
  void begin_iteration();
  // Of the launches since the last call.
  Sample take_totals() {
    return std::exchange(totals_, {.clocks_have_agreed = totals_.clocks_have_agreed});
  }
  // While set, each range is taken for this share of an iteration, and a launch throws Skip once
  // it is clear that the iteration would be over the time limit.
  void watch_time_limit(std::optional<double> share) { watched_share_ = share; }
  // Throws Skip if the estimate is over the limit.
  void judge_estimate(double iteration_seconds);

  double longest_launch_seconds(bool by_events) const {
    return by_events ? longest_by_events_ : longest_by_host_;
  }
  std::optional<double> failed_launch_seconds() const { return failed_launch_seconds_; }

 private:
  Sample launch_slice(Range slice, const std::function<void(Range)>& enqueue);

  Device& device_;
  // Whatever the user asks for: a few resets in a row crash Windows.
  double longest_slice_seconds_ = device_.info().watchdog_seconds().value_or(1e9) / 4;
  Listener& listener_;
  Effort effort_;
  LaunchGate::Rank rank_;
  double busy_seconds_ = 0;
  std::map<std::string, Slicer, std::less<>> slicers_;
  Sample totals_;
  double iteration_seconds_ = 0;
  double longest_by_events_ = 0;
  double longest_by_host_ = 0;
  std::optional<double> watched_share_;
  bool estimated_ = false;
  std::optional<double> failed_launch_seconds_;
};

}  // namespace twinbench
