#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>

#include "platform/errors.hpp"
#include "platform/process.hpp"
#include "results/model/result.hpp"

namespace twinbench {

// A worker crashed or hung. The text says how.
class WorkerLost : public std::runtime_error {
 public:
  WorkerLost(FindingKind kind, const std::string& how) : std::runtime_error(how), kind_(kind) {}
  FindingKind kind() const { return kind_; }

 private:
  FindingKind kind_;
};

// The host ended a worker, by a signal or a limit. That says nothing of its device.
class WorkerTaken : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

// The run is ending early: the user interrupted it, or another thread met an error.
class RunStopped : public std::exception {};
void stop_run();
bool run_is_stopping();

// A worker process, as its supervisor sees it. It dies with the thread that made it.
class WorkerHandle {
 public:
  using OnEvent = std::function<void(const std::string& event, const Json& body)>;

  WorkerHandle(const std::map<std::string, std::string>& environment, double timeout_seconds);

  // Waits for the reply: several times as long if, once the time is up, `is_shared` says that other
  // programs use the device. Throws WorkerLost, WorkerTaken, RunStopped, InputError or
  // EnvironmentError.
  Json request(const Json& command, const OnEvent& on_event = {},
               const std::function<bool()>& is_shared = {});
  // Replies to an event that asks something.
  void reply(const Json& answer);
  // Lets the worker release its device and exit. Throws WorkerLost.
  void dismiss();
  // Kills it, and leaves its device's teardown to the system. Throws WorkerLost.
  void abandon();

 private:
  [[noreturn]] void stop();
  [[noreturn]] void report_death();

  platform::ChildProcess process_;
  double timeout_seconds_;
};

}  // namespace twinbench
