#pragma once

#include <optional>
#include <string>

#include "backends/discovery.hpp"
#include "harness/catalogue.hpp"

// What a supervisor and a worker say to each other, as one JSON object a line.
//
// The supervisor sends {"do": ...}: "discover", "case", "bind", "part", "ceilings" or "stop". The
// worker sends {"event": ..., "body": ...}: any number of "alive", "expect", "estimate" and
// "so-far", then one of "done", "input-error" and "environment-error".
namespace twinbench {

// Enough to open a device in a new process, and to see that it is still the same one.
struct DeviceAddress {
  Backend backend = Backend::opencl;
  std::size_t index = 0;
  std::optional<std::string> uuid;
  std::uint64_t memory_sharers = 1;  // workers that take host memory at the same time
};

// How to measure a case.
struct Effort {
  double slice_seconds = 0.1;
  double max_seconds = 60;  // for one iteration
  std::uint64_t least_repetitions = 3;
  std::uint64_t most_repetitions = 200;
  double budget_seconds = 2;
  bool stop_when_stable = true;
  bool diagnose = true;
};

struct CaseOrder {
  DeviceAddress device;
  Selection selection;
  std::string name;
  Effort effort;
};

struct CaseReport {
  CaseResult result;
  double iteration_seconds = 0;  // of the quickest one, with its poison and check
  double ceiling_work = 0;
  std::uint64_t units = 0;
  std::uint64_t wrong_values = 0;
  bool worker_sound = true;  // false after a driver's error, which may stick to its process
  // Where a launch ended in an error: how long it had run by then.
  std::optional<double> failed_launch_seconds;
};

struct DiscoveredDevice {
  std::size_t index = 0;
  DeviceRecord record;
};

void to_json(Json& json, const CaseOrder& order);
void from_json(const Json& json, CaseOrder& order);
void to_json(Json& json, const CaseReport& report);
void from_json(const Json& json, CaseReport& report);
void to_json(Json& json, const DiscoveredDevice& device);
void from_json(const Json& json, DiscoveredDevice& device);
void to_json(Json& json, const Absence& absence);
void from_json(const Json& json, Absence& absence);

}  // namespace twinbench
