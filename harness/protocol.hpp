#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "backends/discovery.hpp"
#include "backends/sensors/survey.hpp"
#include "harness/catalogue.hpp"
#include "results/judge/case_facts.hpp"

// What a supervisor and a worker say to each other, as one JSON object a line (protocol_json.hpp).
//
// The supervisor sends {"measure": CaseOrder} or {"discover": Backend}, one at a time, and closes
// its end to make the worker go. The worker sends {"event": ..., "body": ...}: any number of
// "alive", "expect", "estimate" and "so-far", then one of "done", "input-error" and
// "environment-error". To "ask-sensors" the supervisor replies with a SensorReading. A "background"
// event may come at any time, with the CaseReport of what such a load has done since its last.
//
// Four commands only save time. {"plan": Selection} plans the next order's cases. The others get
// their "done" at once. {"read": CaseOrder} and {"open": DeviceAddress} start that part of the next
// order in the background, and what goes wrong there is that order's. After {"leave": null} the
// worker no longer holds the user's terminal or pipes.
//
// A worker that is sent {"sense": SensorOrder} is sent nothing else, and opens no device. Nor does
// one that is sent {"survey": null}, which it answers with a Survey.
namespace twinbench {

// Enough to find a device again in a new process, though others may have left the driver's list.
struct DeviceAddress {
  Backend backend = Backend::opencl;
  std::size_t index = 0;
  std::size_t listed = 0;  // how long that list was
  std::string name;
  std::string platform;
  std::optional<std::string> uuid;
  std::optional<std::string> pci;
  std::size_t alike = 1;             // devices that these four fit
  std::size_t place = 0;             // among those
  std::uint64_t memory_sharers = 1;  // workers that take host memory at the same time
};

// How to measure a case.
struct Effort {
  double slice_seconds = 0.1;
  double max_seconds = 60;  // for one iteration
  // Where these two are equal, neither the budget nor a stable median ends the case sooner. With 0
  // there is only the cold iteration, which gives the answer and no time.
  std::uint64_t least_repetitions = 3;
  std::uint64_t most_repetitions = 200;
  double budget_seconds = 2;
  bool stop_when_stable = true;
  bool diagnose = true;
  bool stepped = false;  // idle for half of the time, in sharp steps

  bool timed() const { return most_repetitions > 0; }
};

struct CaseOrder {
  DeviceAddress device;
  Selection selection;
  std::string name;
  Effort effort;
  // Without it, the whole job. With it, the job stays bound for further shares, and each report
  // covers all of them so far. An empty share only binds the job, which tells its size.
  std::optional<Range> share;
  // Cases that run whenever this one leaves the device idle, and on until an order omits them.
  std::vector<std::string> background;
  // For a case with company. They are opened with the device, and stay so for the next order if
  // `keeps_peers`: a hang as they are closed is then this order's.
  std::vector<DeviceAddress> peers;
  bool keeps_peers = false;

  bool has_company() const { return !peers.empty() || selection.gathering; }
};

// The order that repeats the very work of a finding, where the job has said how.
inline CaseOrder narrowed(CaseOrder order, const Finding& finding) {
  for (const auto& [flag, value] : finding.options) order.selection.options[flag] = value;
  return order;
}

// Answered with a SensorReading, or null if the card has no sensors that we can read.
struct SensorOrder {
  std::optional<std::string> uuid;
  std::optional<std::string> pci;
  bool in_full = false;
};

// What passed its checks, and how long the device was at work, since the job's last report.
struct WorkDone {
  double verified_bytes = 0;
  double operations = 0;
  double busy_seconds = 0;
};

struct CaseReport {
  CaseResult result;  // a worker leaves out what judge_case makes of the facts
  CaseFacts facts;
  std::vector<Json> parts;       // of the answer, from the latest share
  double iteration_seconds = 0;  // of the order's quickest one, with its poison and check
  double ceiling_work = 0;       // of one sample
  std::uint64_t units = 0;       // of the whole job; 0 if it was never bound
  std::uint64_t wrong_values = 0;
  bool worker_sound = true;  // false after a driver's error, which may stick to its process
  WorkDone done;
  double timed_busy_share = 0;  // of the time from the first sample to the last, in own launches
  std::uint64_t load_steps = 0;
  std::map<std::string, Pair> routes;  // by pair_key(), with nothing measured
};

}  // namespace twinbench
