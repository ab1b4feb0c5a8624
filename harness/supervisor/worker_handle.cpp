#include "harness/supervisor/worker_handle.hpp"

#include <atomic>
#include <thread>

#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "platform/stopwatch.hpp"
#include "results/json/json.hpp"

namespace twinbench {
namespace {

constexpr double kTickSeconds = 0.05;
constexpr double kSecondsToStop = 0.5;
constexpr double kSecondsToExit = 10;

std::atomic<bool> stop_called = false;

}  // namespace

void stop_run() {
  stop_called = true;
}

bool run_is_stopping() {
  return stop_called || platform::interrupted();
}

WorkerHandle::WorkerHandle(const std::map<std::string, std::string>& environment,
                           double timeout_seconds)
    : process_({"worker"}, environment), timeout_seconds_(timeout_seconds) {}

Json WorkerHandle::request(const Json& command, const OnEvent& on_event,
                           const std::function<bool()>& is_shared) {
  constexpr double kPatienceIfShared = 5;
  bool shared = false;
  const auto patience = [&] { return timeout_seconds_ * (shared ? kPatienceIfShared : 1); };
  platform::Channel& channel = process_.channel();
  channel.send(dump_json(command, -1));
  // Counted in ticks, so that time in which the machine or this process slept is not silence.
  for (double silence = 0; silence < patience() + kTickSeconds;) {
    if (run_is_stopping()) stop();
    const auto line = channel.receive(kTickSeconds);
    if (!line) {
      if (channel.closed()) report_death();
      silence += kTickSeconds;
      if (silence >= timeout_seconds_ && !shared && is_shared) shared = is_shared();
      if (on_event) on_event("tick", {});
      continue;
    }
    Json message = Json::parse(*line, nullptr, false);
    if (!message.is_object()) throw WorkerLost(FindingKind::crash, "the worker sent garbage");
    const auto event = message.at("event").get<std::string>();
    // A background load goes on reporting while the case itself is stuck.
    if (event != "background") silence = 0;
    if (event == "done") return std::move(message.at("body"));
    if (event == "input-error") throw InputError(message.at("body").get<std::string>());
    if (event == "environment-error") throw EnvironmentError(message.at("body").get<std::string>());
    if (on_event) on_event(event, message.at("body"));
  }
  throw WorkerLost(FindingKind::hang,
                   "the driver did not answer for " + format_seconds(patience()) +
                       (shared ? ", on a card that other programs use too" : ""));
}

void WorkerHandle::reply(const Json& answer) {
  process_.channel().send(dump_json(answer, -1));
}

// The worker gets a moment to end its slice, and is then killed with its handle.
void WorkerHandle::stop() {
  process_.channel().finish_sending();
  process_.wait(kSecondsToStop);
  throw RunStopped();
}

void WorkerHandle::report_death() {
  const auto status = process_.wait(kSecondsToExit);
  // A scheduler signals every process of a job, and ours may come second.
  for (const Stopwatch waited; status && status->asked_to_stop() && !run_is_stopping() &&
                               waited.seconds() < kSecondsToStop;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  if (run_is_stopping()) throw RunStopped();
  if (status && status->ended_from_outside()) throw WorkerTaken("the worker " + status->describe());
  throw WorkerLost(FindingKind::crash,
                   "the worker " + (status ? status->describe() : "closed its channel"));
}

void WorkerHandle::abandon() {
  try {
    request({{"leave", nullptr}});
  } catch (const RunStopped&) {
    return;
  } catch (const WorkerTaken&) {
    return;
  }
  process_.abandon();
}

void WorkerHandle::dismiss() {
  process_.channel().finish_sending();
  for (double waited = 0; waited < timeout_seconds_; waited += kTickSeconds) {
    if (run_is_stopping()) return;
    const auto status = process_.wait(kTickSeconds);
    if (!status) continue;
    if (status->clean() || status->ended_from_outside()) return;
    throw WorkerLost(FindingKind::crash, "the worker " + status->describe());
  }
  throw WorkerLost(FindingKind::hang,
                   "the worker did not exit within " + format_seconds(timeout_seconds_));
}

}  // namespace twinbench
