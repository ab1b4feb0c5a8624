#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/protocol.hpp"
#include "harness/supervisor/worker_handle.hpp"

namespace twinbench {

struct ListedDevice {
  DeviceRecord record;
  DeviceAddress address;
  std::map<std::string, std::string> environment;  // that its worker needs
  bool has_sensors = false;
  std::optional<std::string> sensor_trouble;  // why it has none, where it should
};

// The devices of this host, and why there are no more.
struct Inventory {
  std::vector<ListedDevice> devices;
  std::vector<Absence> absences;

  // The absences that leave an installed card unusable or untested.
  std::vector<Absence> failing_drivers() const;
};

// Asks workers, so that this process loads no driver.
Inventory take_inventory(const std::vector<Backend>& backends, const std::string& host,
                         double timeout_seconds);

// Its two halves. `lent`, unless it is null, lists the last backend and lives on with that driver
// started; it becomes null if it is lost.
Inventory list_devices(const std::vector<Backend>& backends, const std::string& host,
                       double timeout_seconds, std::unique_ptr<WorkerHandle>& lent);
void ask_sensors(std::span<ListedDevice> devices, double timeout_seconds);

// Drops the cards that CUDA_VISIBLE_DEVICES hides, numbers the rest, and gives the views of one
// card the same `hardware`.
void identify_devices(std::vector<ListedDevice>& devices, bool cuda_list_is_binding);

std::string default_host_name();

}  // namespace twinbench
