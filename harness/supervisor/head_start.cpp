#include "harness/supervisor/head_start.hpp"

#include <algorithm>
#include <future>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "harness/protocol_json.hpp"
#include "harness/supervisor/selection.hpp"

namespace twinbench {
namespace {

void tell(const std::unique_ptr<WorkerHandle>& worker, const Json& command) {
  try {
    if (worker) worker->request(command);
  } catch (const WorkerLost&) {
    return;  // the next request meets the loss again, and has a place to record it
  }
}

std::unique_ptr<WorkerHandle> start_worker(const RunOptions& options) {
  return std::make_unique<WorkerHandle>(std::map<std::string, std::string>(),
                                        options.patience_seconds());
}

void list_while_reading(const std::vector<Backend>& backends, const RunOptions& options,
                        const PlannedCase& first, HeadStart& start) {
  tell(start.worker,
       {{"read", CaseOrder{.selection = options.selection, .name = first.info().name}}});
  start.inventory = list_devices(backends, options.host, options.timeout_seconds, start.worker);
}

}  // namespace

Catalogue plan_beside_worker(const RunOptions& options, HeadStart& start) {
  auto planning = std::async(std::launch::async | std::launch::deferred,
                             [&] { return plan_cases(options.selection); });
  start.worker = start_worker(options);
  try {
    tell(start.worker, {{"plan", options.selection}});
  } catch (const InputError&) {
    return planning.get();  // which has the same to say, with the bytes of any path
  }
  return planning.get();
}

HeadStart take_head_start(const RunOptions& options, const PlannedCase& first, HeadStart start) {
  const std::vector<Backend> backends = backends_for(options.devices);
  bool has_looked = false;
  std::vector<ChosenDevice> matching;
  const auto look_in = [&](const std::vector<Backend>& some) {
    if (std::exchange(has_looked, true)) {
      start.worker.reset();
      start.worker = start_worker(options);
    }
    list_while_reading(some, options, first, start);
    matching = matching_devices(start.inventory, options.devices);
  };
  if (may_match_cuda(options.devices)) look_in({Backend::cuda});
  if (matching.empty() && backends.back() != Backend::cuda) look_in(backends);
  if (matching.empty()) return {start.inventory};

  const auto is_processor = [](const ChosenDevice& one) { return one.device.record.type == "cpu"; };
  start.inventory.devices = {std::ranges::min(matching, {}, is_processor).device};
  tell(start.worker, {{"open", start.inventory.devices[0].address}});
  ask_sensors(start.inventory.devices, options.timeout_seconds);
  return start;
}

}  // namespace twinbench
