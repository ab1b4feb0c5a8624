#pragma once

#include <sys/types.h>

#include <set>

#include "platform/command.hpp"
#include "platform/stopwatch.hpp"

// A process that is given an environment of its own never gets the watcher. It is told by what it
// has mapped, which can be asked only while it lives.
namespace twinbench::platform {

class RollCall {
 public:
  explicit RollCall(const Command& command);

  // Often, while the program runs.
  void look_below(pid_t keeper);
  // Whether a process had a device's driver and no watcher when it was last seen.
  bool misses_a_process() const { return !unwatched_.empty(); }

 private:
  bool is_watched_;
  Stopwatch since_last_look_;
  std::set<pid_t> unwatched_;
};

}  // namespace twinbench::platform
