#include "backends/driver_call.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <string>

#include "backends/device.hpp"
#include "platform/command.hpp"
#include "platform/python_libraries.hpp"
#include "platform/system.hpp"

namespace twinbench {
namespace {

struct CallCounts {
  std::atomic<int> in_flight = 0;
  std::atomic<std::uint64_t> returned = 0;
};

CallCounts common_counts;
std::mutex apart_mutex;
std::deque<CallCounts> counts_apart;
thread_local CallCounts* own_counts = &common_counts;
std::atomic<int> compilations = 0;

}  // namespace

void* driver_symbol(const char* library, const char* name) {
  const DriverCall loading;
  // As if we had linked the library: that is how Oclgrind gets in.
  if (void* symbol = platform::preloaded_symbol(name)) return symbol;
  if (void* symbol = platform::library_symbol(library, name)) return symbol;
  throw DeviceError(DeviceError::Kind::unsupported,
                    std::string(library) + " is missing, or too old to have " + name);
}

bool load_vendor_library(const char* library) {
  const DriverCall loading;
  return !platform::why_unloadable(library) ||
         std::ranges::any_of(
             platform::python_libraries(library, platform::own_program()),
             [](const auto& path) { return !platform::why_unloadable(path.string()); });
}

DriverCall::DriverCall() {
  ++own_counts->in_flight;
}

DriverCall::~DriverCall() {
  ++own_counts->returned;
  --own_counts->in_flight;
}

Compilation::Compilation() {
  ++compilations;
}

Compilation::~Compilation() {
  --compilations;
}

void count_driver_calls_apart() {
  const std::lock_guard lock(apart_mutex);
  own_counts = &counts_apart.emplace_back();
}

std::vector<DriverActivity> driver_activity() {
  const auto activity_of = [](const CallCounts& counts) {
    return DriverActivity{counts.in_flight, counts.returned, compilations > 0};
  };
  std::vector<DriverActivity> all = {activity_of(common_counts)};
  const std::lock_guard lock(apart_mutex);
  for (const CallCounts& counts : counts_apart) all.push_back(activity_of(counts));
  return all;
}

}  // namespace twinbench
