#include "harness/worker/pulse.hpp"

#include <utility>

#include "platform/system.hpp"

namespace twinbench {

bool Pulse::beats() {
  constexpr double kLongestCompilation = 300;
  constexpr double kBusyShare = 0.03;
  const DriverActivity activity = driver_activity();
  const double cpu_now = platform::process_cpu_seconds();
  const double cpu_used = cpu_now - std::exchange(cpu_seconds_, cpu_now);
  const double elapsed = std::exchange(since_last_call_, {}).seconds();

  const bool returned = activity.calls_returned != calls_returned_;
  calls_returned_ = activity.calls_returned;
  if (returned || activity.calls_in_flight == 0) {
    since_driver_returned_ = {};
    return true;
  }
  // A compiler keeps a core busy; a deadlock does not.
  return activity.compiling && cpu_used > kBusyShare * elapsed &&
         since_driver_returned_.seconds() < kLongestCompilation;
}

}  // namespace twinbench
