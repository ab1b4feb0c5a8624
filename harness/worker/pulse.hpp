#pragma once

#include "backends/driver_call.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench {

// Tells a worker that is getting on from one whose driver has fallen silent.
class Pulse {
 public:
  // Whether anything has moved since the last call.
  bool beats();

 private:
  std::uint64_t calls_returned_ = 0;
  double cpu_seconds_ = 0;
  Stopwatch since_last_call_;
  Stopwatch since_driver_returned_;
};

}  // namespace twinbench
