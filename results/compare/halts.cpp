#include "results/compare/halts.hpp"

#include <algorithm>
#include <ctime>
#include <map>
#include <string>

#include "platform/lifetimes.hpp"

namespace twinbench {
namespace {

Halt halt_of(const Bookmark& bookmark, double last_written) {
  // Longer than a worker may be silent, and than clocks and network disks usually lag.
  constexpr double kLongestSilence = 180;
  const std::string boot = platform::boot_name();
  const bool is_own_machine = bookmark.machine == platform::machine_name();
  if (bookmark.boot == boot && (!boot.empty() || is_own_machine)) {
    if (const auto alive = platform::is_alive(bookmark.process))
      return *alive ? Halt::going : Halt::cut_off;
  } else if (!bookmark.boot.empty() && is_own_machine) {
    return Halt::restart;
  }
  const auto now = static_cast<double>(std::time(nullptr));
  return now - last_written > kLongestSilence ? Halt::cut_off : Halt::going;
}

}  // namespace

void settle_halts(std::vector<RunResult>& runs) {
  // A device that waits for its turn writes nothing.
  std::map<std::string, double> last_written;
  for (const RunResult& run : runs) {
    if (!run.bookmark) continue;
    double& last = last_written[run.run_id];
    last = std::max(last, parse_timestamp(run.bookmark->written).value_or(0));
  }
  for (RunResult& run : runs) {
    if (run.bookmark && run.bookmark->halt == Halt::going)
      run.bookmark->halt = halt_of(*run.bookmark, last_written.at(run.run_id));
  }
}

}  // namespace twinbench
