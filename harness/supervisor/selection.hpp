#pragma once

#include "harness/supervisor/inventory.hpp"
#include "harness/supervisor/options.hpp"

// The values of --device: an id, a backend, a type or a UUID.
namespace twinbench {

struct ChosenDevice {
  ListedDevice device;
  bool named = false;                 // by id or UUID, so that it must be tested
  std::optional<std::string> excuse;  // why no more cases run on it
};

// The backends that have to be probed. Throws InputError for a value that is none of the above.
std::vector<Backend> backends_for(const std::vector<std::string>& selectors);
bool may_match_cuda(const std::vector<std::string>& selectors);

// The devices that any of the values match; with no value, all.
std::vector<ChosenDevice> matching_devices(const Inventory& inventory,
                                           const std::vector<std::string>& selectors);
// The same, but it throws EnvironmentError if a value matches nothing.
std::vector<ChosenDevice> choose_devices(const Inventory& inventory,
                                         const std::vector<std::string>& selectors);

// This host's devices that have results in --out, are asked for again, and are gone. They are
// excused from every case, and get a file, so that an old pass does not stay their latest result.
std::vector<ChosenDevice> lost_devices(const Inventory& inventory, const RunOptions& options);

}  // namespace twinbench
