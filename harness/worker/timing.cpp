#include "harness/worker/timing.hpp"

#include <algorithm>

#include "results/statistics.hpp"

namespace twinbench {
namespace {

constexpr double kShortestRealLaunch = 50e-9;
constexpr double kClockDisagreement = 1.05;
// What the host's clock sees of a launch and the events do not.
constexpr double kUsualOverhead = 100e-6;
constexpr double kMostOverhead = 2e-3;

// The events lie within the host's wait, and no launch takes no time. NaN is impossible too.
bool impossible(const Sample& sample) {
  return !(sample.device_seconds > kShortestRealLaunch * static_cast<double>(sample.launches) &&
           sample.device_seconds < sample.host_seconds * kClockDisagreement + 20e-6);
}

bool far_too_short(const Sample& sample, double overhead) {
  return !clocks_agree(sample.device_seconds,
                       sample.host_seconds - overhead * static_cast<double>(sample.launches));
}

// A false clock is stuck, or off by the same factor each time. A late host, or a queue behind
// another program, can be as regular over many launches, but spares one now and then.
bool regularly_off(const std::vector<Sample>& samples, bool clocks_have_agreed) {
  const auto factor = [](const Sample& one) { return one.host_seconds / one.device_seconds; };
  const auto per_launch = [](const Sample& one) { return one.device_seconds / one.launches; };
  const auto within = [&](double ratio, auto figure) {
    const auto [least, most] = std::ranges::minmax(samples, {}, figure);
    return figure(most) <= ratio * figure(least);
  };
  return (!clocks_have_agreed && within(1.3, factor)) || within(1 + 1e-9, per_launch);
}

// Whether a launch is too short to stand out from the cost of launching.
bool is_launch_bound(const std::vector<Sample>& samples, double median_seconds, bool by_events) {
  double overhead = kUsualOverhead / 2;
  if (by_events) {
    for (const Sample& sample : samples) {
      overhead = std::min(overhead, (sample.host_seconds - sample.device_seconds) /
                                        static_cast<double>(sample.launches));
    }
  }
  const double launch_seconds = median_seconds / static_cast<double>(samples.back().launches);
  return launch_seconds < std::max(20e-6, 4 * overhead);
}

}  // namespace

bool clocks_agree(double device_seconds, double host_seconds) {
  return device_seconds >= 0.6 * host_seconds;
}

Sample& Sample::operator+=(const Sample& other) {
  device_seconds += other.device_seconds;
  host_seconds += other.host_seconds;
  wall_seconds += other.wall_seconds;
  cpu_seconds += other.cpu_seconds;
  starved_seconds += other.starved_seconds;
  launches += other.launches;
  compiled = compiled || other.compiled;
  clocks_have_agreed = clocks_have_agreed || other.clocks_have_agreed;
  ended_at = std::max(ended_at, other.ended_at);
  return *this;
}

bool TimerJudge::believes(const std::vector<Sample>& samples) {
  if (lie_) return false;
  if (const auto sample = std::ranges::find_if(samples, impossible); sample != samples.end()) {
    lie_ = *sample;
    return false;
  }
  clocks_have_agreed_ =
      clocks_have_agreed_ || std::ranges::any_of(samples, &Sample::clocks_have_agreed);
  // A busy host is late now and then, so only a gap in every sample counts against the events.
  const auto always_short = [&](double overhead) {
    return std::ranges::all_of(samples, [=](auto& one) { return far_too_short(one, overhead); });
  };
  const bool beyond_lateness = std::ranges::all_of(
      samples, [](const Sample& one) { return one.host_seconds > 10 * kMostOverhead; });
  if (samples.size() >= 3 && beyond_lateness && always_short(kMostOverhead) &&
      regularly_off(samples, clocks_have_agreed_)) {
    lie_ = samples.back();
  }
  return !always_short(samples.size() >= 3 ? kUsualOverhead : kMostOverhead);
}

void record_times(CaseReport& report, const std::vector<Sample>& samples, bool wall_clock,
                  TimerJudge& judge) {
  const bool lied_before = judge.lie().has_value();
  const bool by_events = !wall_clock && judge.believes(samples);
  if (const auto& lie = judge.lie(); lie && !lied_before) {
    report.facts.timer_lie = {lie->device_seconds, lie->host_seconds};
  }
  Times& times = report.facts.times = {};
  std::vector<double> starved;
  for (const Sample& sample : samples) {
    times.ended_at.push_back(sample.ended_at);
    times.seconds.push_back(sample.seconds(wall_clock, by_events));
    times.cpu_seconds.push_back(sample.cpu_seconds);
    starved.push_back(sample.starved_seconds);
  }
  CaseResult& result = report.result;
  if (median(starved) > 0) result.details[kStarvedKey] = median(starved);
  result.timer = wall_clock ? "wall" : by_events ? "device" : "host";
  result.launch_bound = !wall_clock && is_launch_bound(samples, median(times.seconds), by_events);
}

}  // namespace twinbench
