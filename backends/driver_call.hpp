#pragma once

#include <cstdint>

// Tells a watcher whether the process is waiting for a driver, so that host work is never taken
// for a device's silence.
namespace twinbench {

// Marks its lifetime as spent inside a driver.
class DriverCall {
 public:
  DriverCall();
  DriverCall(const DriverCall&) = delete;
  DriverCall& operator=(const DriverCall&) = delete;
  ~DriverCall();
};

// Marks its lifetime as one in which the driver may be compiling.
class Compilation {
 public:
  Compilation();
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;
  ~Compilation();
};

struct DriverActivity {
  int calls_in_flight = 0;
  std::uint64_t calls_returned = 0;
  bool compiling = false;
};

DriverActivity driver_activity();

}  // namespace twinbench
