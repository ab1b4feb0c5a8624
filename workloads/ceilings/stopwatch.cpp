#include "workloads/ceilings/stopwatch.hpp"

#include <chrono>

namespace twinbench::ceilings {

double host_seconds(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Timing time_launch(Device& device, const std::function<void()>& enqueue) {
  Timing timing;
  timing.host = host_seconds([&] { timing.device = device.timed(enqueue).device_seconds; });
  return timing;
}

}  // namespace twinbench::ceilings
