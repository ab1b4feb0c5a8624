#include "workloads/ceilings/timing.hpp"

#include "platform/stopwatch.hpp"

namespace twinbench::ceilings {

double host_seconds(const std::function<void()>& work) {
  const Stopwatch stopwatch;
  work();
  return stopwatch.seconds();
}

Timing time_launch(Device& device, const std::function<void()>& enqueue) {
  Timing timing;
  timing.host = host_seconds([&] { timing.device = device.timed(enqueue).device_seconds; });
  return timing;
}

}  // namespace twinbench::ceilings
