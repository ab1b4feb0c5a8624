#include "harness/check/lab/benches.hpp"

#include <algorithm>

#include "harness/supervisor/selection.hpp"
#include "platform/display.hpp"

namespace twinbench::watch {
namespace {

constexpr double kWindowsWatchdogSeconds = 2;

Shown shown_as(const ListedDevice& device, const Inventory& inventory) {
  const DeviceAddress& own = device.address;
  const auto earlier_alike =
      std::ranges::count_if(inventory.devices, [&](const ListedDevice& other) {
        return other.address.backend == own.backend && other.environment == device.environment &&
               other.address.platform == own.platform && other.address.name == own.name &&
               other.address.index < own.index;
      });
  return {static_cast<std::size_t>(earlier_alike), own.platform, own.name};
}

void extend(std::string& list, const char* separator, const std::string& item) {
  list += (list.empty() ? "" : separator) + item;
}

void add_device(Stage& stage, const ListedDevice& device, const Inventory& inventory) {
  const DeviceRecord& record = device.record;
  Bench& bench = stage.bench;
  extend(bench.id, "+", record.id);
  extend(bench.name, " + ", record.name);
  bench.host = record.host;
  bench.backend = record.backend;
  bench.compute_units += record.compute_units;
  bench.driver = record.platform + ' ' + record.driver;
  if (record.watchdog.value_or(false))
    bench.watchdog_seconds = platform::watchdog_seconds().value_or(kWindowsWatchdogSeconds);
  stage.devices.push_back(device);
  stage.environment.insert(device.environment.begin(), device.environment.end());
  if (device.address.backend == Backend::cuda) {
    extend(stage.environment["CUDA_VISIBLE_DEVICES"], ",",
           record.uuid.value_or(std::to_string(device.address.index)));
  } else {
    stage.shown.push_back(shown_as(device, inventory));
  }
}

}  // namespace

std::vector<Stage> plan_stages(const Inventory& inventory,
                               const std::vector<std::string>& selectors, bool together) {
  std::vector<ChosenDevice> chosen = choose_devices(inventory, selectors);
  std::ranges::stable_partition(
      chosen, [](const ChosenDevice& one) { return one.device.address.backend == Backend::cuda; });
  std::vector<Stage> stages;
  for (const ChosenDevice& one : chosen) {
    if (!together || stages.empty() || stages.back().bench.backend != one.device.record.backend)
      stages.emplace_back();
    add_device(stages.back(), one.device, inventory);
  }
  return stages;
}

}  // namespace twinbench::watch
