#pragma once

#include "harness/supervisor/inventory.hpp"

// The values of --device: an id, a backend, a type or a UUID.
namespace twinbench {

struct ChosenDevice {
  ListedDevice device;
  bool named = false;                 // by id or UUID, so that it must be tested
  std::optional<std::string> excuse;  // why no more cases run on it
};

// The backends that have to be probed. Throws InputError for a value that is none of the above.
std::vector<Backend> backends_for(const std::vector<std::string>& selectors);

// The devices that any of the values match; with no value, all.
std::vector<ChosenDevice> matching_devices(const Inventory& inventory,
                                           const std::vector<std::string>& selectors);
std::vector<std::string> unmatched_selectors(const Inventory& inventory,
                                             std::vector<std::string> selectors);
// Throws EnvironmentError if a value matches nothing.
std::vector<ChosenDevice> choose_devices(const Inventory& inventory,
                                         const std::vector<std::string>& selectors);

// Distinct hardware.
std::size_t count_cards(const std::vector<DeviceRecord>& devices);

}  // namespace twinbench
