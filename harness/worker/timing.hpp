#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/protocol.hpp"

namespace twinbench {

// The timed launches of one iteration, by both clocks.
struct Sample {
  double device_seconds = 0;  // what the device's events claim
  double host_seconds = 0;    // around each launch and its wait
  double wall_seconds = 0;    // around all of Job::run
  double cpu_seconds = 0;
  double starved_seconds = 0;  // that a CPU device waited for cores
  std::uint64_t launches = 0;
  bool compiled = false;  // so it is no measurement
  double ended_at = 0;    // by monotonic_seconds()
  // The two clocks agreed on some launch of the case so far, timed or not.
  bool clocks_have_agreed = false;

  double seconds(bool wall_clock, bool by_events) const {
    return wall_clock ? wall_seconds : by_events ? device_seconds : host_seconds;
  }
  Sample& operator+=(const Sample& other);
};

// Whether the events account for most of the time that the host saw.
bool clocks_agree(double device_seconds, double host_seconds);

// Decides whether a device's events can be believed. One proven lie counts for good.
class TimerJudge {
 public:
  bool believes(const std::vector<Sample>& samples);
  // The sample that showed the events to be false, if one did.
  const std::optional<Sample>& lie() const { return lie_; }

 private:
  std::optional<Sample> lie_;
  bool clocks_have_agreed_ = false;  // in any case
};

// Sets the times of a case whose checks all passed, by the best clock that can be believed.
void record_times(CaseReport& report, const std::vector<Sample>& samples, bool wall_clock,
                  TimerJudge& judge);

}  // namespace twinbench
