#pragma once

#include <boost/preprocessor/stringize.hpp>
#include <cstdint>
#include <vector>

// Calls into drivers: finding their functions at run time, and telling a watcher whether the
// process is waiting for one, so that host work is never taken for a device's silence.
namespace twinbench {

// Throws DeviceError if the library, or that function of it, is not installed. A destructor
// need not fear that: a driver that made something has the function that releases it.
void* driver_symbol(const char* library, const char* name);

// Loads one of NVIDIA's libraries, from a Python environment if the system has none, so that
// driver_symbol finds it by this name. False if there is none.
bool load_vendor_library(const char* library);

// Calls a function that a vendor's header declares, and marks the call. The header's macros may
// turn the name into that of a version.
#define TWINBENCH_DRIVER_CALL(library, function, ...)                       \
  [](auto... passed) {                                                      \
    static const auto kLoaded = reinterpret_cast<decltype(&(function))>(    \
        ::twinbench::driver_symbol(library, BOOST_PP_STRINGIZE(function))); \
    const ::twinbench::DriverCall in_driver;                                \
    return kLoaded(passed...);                                              \
  }(__VA_ARGS__)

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

// From here on the calling thread's calls are counted apart, since it works on its own: its
// progress must not hide that another thread is stuck, nor theirs that it is.
void count_driver_calls_apart();

// First of the threads that work together, then of each that is counted apart. `compiling` is of
// the process, since a compiler may hold up every thread.
std::vector<DriverActivity> driver_activity();

}  // namespace twinbench
