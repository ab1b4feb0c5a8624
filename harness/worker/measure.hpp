#pragma once

#include <functional>

#include "harness/worker/job_runner.hpp"

namespace twinbench {

// Calls `work`, and turns what it throws into the report's verdict. InputError, EnvironmentError
// and Interrupted pass through. `bench` is null while the device is not open.
void record_trouble(CaseReport& report, const Bench* bench, const std::function<void()>& work);

// One case on one device, from binding to verdict.
class Measurement {
 public:
  Measurement(const PlannedCase& planned, Bench& bench, Listener& listener, const Effort& effort);

  const CaseReport& report() const { return report_; }

  void run_whole();

  // For a job shared among devices. The report covers all the shares so far; each call returns
  // its share's parts of the answer, or nothing if the case has failed or was skipped.
  void bind();
  std::vector<Json> run_share(Range share);

 private:
  void guarded(const std::function<void()>& work);
  void bind_job();
  // Nothing if its check failed.
  std::optional<Iteration> checked(Range range, Depth depth);
  bool repeat(const Iteration& cold);
  void pass();
  void note_sensors(const std::optional<Telemetry>& before);
  void note_rate_above_peak();

  const PlannedCase& planned_;
  Bench& bench_;
  Listener& listener_;
  Effort effort_;
  JobRunner runner_;
  CaseReport report_;
  std::vector<Sample> samples_;
};

}  // namespace twinbench
