#include "harness/worker/slicing_launcher.hpp"

#include <fmt/format.h>

#include "platform/quantities.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench {
namespace {

constexpr double kSecondsBeforeEstimate = 0.3;
constexpr double kMostSecondsToSettle = 5;

}  // namespace

void SlicingLauncher::begin_iteration() {
  iteration_seconds_ = 0;
  watched_share_.reset();
}

void SlicingLauncher::launch(const Slicing& slicing, Range range,
                             const std::function<void(Range)>& enqueue) {
  const double seconds = std::min(effort_.slice_seconds, longest_slice_seconds_);
  Slicer& slicer = slicers_.try_emplace(std::string(slicing.name), slicing, seconds).first->second;
  double spent = 0;
  double best_rate = 0;
  for (Range left = range; !left.empty();) {
    checkpoint();
    if (iteration_seconds_ > effort_.max_seconds) {
      throw Skip(
          fmt::format("one iteration was given up after {}, over --max-time {}",
                      format_seconds(iteration_seconds_), format_seconds(effort_.max_seconds)),
          SkipCause::too_long);
    }
    const Range slice = slicer.next(slicing, left);
    const Sample time = launch_slice(slice, enqueue);
    left.begin = slice.end;
    if (time.compiled) continue;

    // By the host's clock: events that lie would let slices grow without end.
    slicer.learn(slice.size(), time.host_seconds);
    spent += time.host_seconds;
    iteration_seconds_ += time.host_seconds;
    best_rate = std::max(best_rate, static_cast<double>(slice.size()) / time.host_seconds);
    if (!watched_share_ || left.empty()) continue;
    // One stalled launch is no ground for an estimate, nor are slices that are mostly overhead.
    const bool settled =
        !slicer.shrinking() && slicer.next(slicing, left).size() < 2 * slice.size();
    if (spent > (settled ? kSecondsBeforeEstimate : kMostSecondsToSettle) &&
        time.host_seconds < spent / 2) {
      judge_estimate(static_cast<double>(range.size()) / best_rate / *watched_share_);
    }
  }
}

Sample SlicingLauncher::launch_slice(Range slice, const std::function<void(Range)>& enqueue) {
  const LaunchGate::Hold hold(LaunchGate::of_process(), rank_);
  const Stopwatch host;
  LaunchTime claimed;
  try {
    claimed = device_.timed([&] { enqueue(slice); });
  } catch (const DeviceError&) {
    failed_launch_seconds_ = host.seconds();
    throw;
  }
  const double host_seconds = host.seconds();
  const Sample time{.device_seconds = claimed.device_seconds,
                    .host_seconds = host_seconds,
                    .launches = 1,
                    .compiled = claimed.compiled,
                    .clocks_have_agreed = clocks_agree(claimed.device_seconds, host_seconds)};
  totals_ += time;
  if (!time.compiled) {
    busy_seconds_ += time.host_seconds;
    LaunchGate::of_process().count_launch(rank_, time.host_seconds);
    longest_by_events_ =
        std::max(longest_by_events_, std::min(time.device_seconds, time.host_seconds));
    longest_by_host_ = std::max(longest_by_host_, time.host_seconds);
  }
  return time;
}

void SlicingLauncher::judge_estimate(double iteration_seconds) {
  if (iteration_seconds > effort_.max_seconds) {
    throw Skip(fmt::format("one iteration would take about {}, over --max-time {}",
                           format_seconds(iteration_seconds), format_seconds(effort_.max_seconds)),
               SkipCause::too_long);
  }
  if (!std::exchange(estimated_, true)) listener_.estimate_iteration(iteration_seconds);
}

}  // namespace twinbench
