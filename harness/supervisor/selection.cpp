#include "harness/supervisor/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "platform/errors.hpp"
#include "results/compare/devices.hpp"
#include "results/json/load.hpp"

namespace twinbench {
namespace {

using boost::algorithm::to_lower_copy;

// The 32 digits, without nvidia-smi's prefix; empty if it is no UUID.
std::string uuid_digits(const std::string& spelled) {
  std::string text = to_lower_copy(spelled);
  if (text.starts_with("gpu-") || text.starts_with("mig-")) text.erase(0, 4);
  std::erase(text, '-');
  const bool valid =
      text.size() == 32 && text.find_first_not_of("0123456789abcdef") == std::string::npos;
  return valid ? text : "";
}

std::optional<Backend> backend_in(const std::string& selector) {
  const auto colon = selector.find(':');
  const bool well_formed =
      colon == std::string::npos ||
      (colon + 1 < selector.size() &&
       selector.find_first_not_of("0123456789", colon + 1) == std::string::npos);
  for (const Backend backend : kBackends) {
    if (well_formed && to_lower_copy(selector.substr(0, colon)) == backend_name(backend))
      return backend;
  }
  return std::nullopt;
}

bool names(const std::string& selector, const DeviceRecord& device) {
  return to_lower_copy(selector) == device.id ||
         (device.uuid && !uuid_digits(selector).empty() &&
          uuid_digits(selector) == uuid_digits(*device.uuid));
}

bool matches(const std::string& selector, const DeviceRecord& device) {
  const std::string word = to_lower_copy(selector);
  return word == device.backend || word == device.type || names(selector, device);
}

std::vector<std::string> unmatched_selectors(const Inventory& inventory,
                                             std::vector<std::string> selectors) {
  std::erase_if(selectors, [&](auto& one) { return !matching_devices(inventory, {one}).empty(); });
  return selectors;
}

}  // namespace

std::vector<Backend> backends_for(const std::vector<std::string>& selectors) {
  bool cuda_only = !selectors.empty();
  for (const std::string& selector : selectors) {
    const auto backend = backend_in(selector);
    const std::string word = to_lower_copy(selector);
    if (!backend && word != "gpu" && word != "cpu" && word != "accelerator" &&
        uuid_digits(selector).empty()) {
      throw InputError(fmt::format(
          "--device: '{}' is not an id such as cuda:0, nor cuda, opencl, gpu, cpu or a UUID",
          selector));
    }
    cuda_only = cuda_only && backend == Backend::cuda;
  }
  // OpenCL's list is never taken alone: CUDA's says which cards are visible.
  if (cuda_only) return {Backend::cuda};
  return {kBackends.begin(), kBackends.end()};
}

bool may_match_cuda(const std::vector<std::string>& selectors) {
  return selectors.empty() || std::ranges::any_of(selectors, [](const std::string& selector) {
           return backend_in(selector) == Backend::cuda || to_lower_copy(selector) == "gpu" ||
                  !uuid_digits(selector).empty();
         });
}

std::vector<ChosenDevice> matching_devices(const Inventory& inventory,
                                           const std::vector<std::string>& selectors) {
  std::vector<ChosenDevice> chosen;
  for (const ListedDevice& device : inventory.devices) {
    const auto any_selector = [&](auto test) {
      return std::ranges::any_of(selectors, [&](auto& one) { return test(one, device.record); });
    };
    if (!selectors.empty() && !any_selector(matches)) continue;
    chosen.push_back({device, any_selector(names)});
  }
  return chosen;
}

std::vector<ChosenDevice> choose_devices(const Inventory& inventory,
                                         const std::vector<std::string>& selectors) {
  if (const auto unmatched = unmatched_selectors(inventory, selectors); !unmatched.empty()) {
    throw EnvironmentError(
        fmt::format("--device {}: there is no such device; see 'twinbench devices'", unmatched[0]));
  }
  auto chosen = matching_devices(inventory, selectors);
  if (chosen.empty()) throw EnvironmentError("there is no device; see 'twinbench devices'");
  return chosen;
}

std::vector<ChosenDevice> lost_devices(const Inventory& inventory, const RunOptions& options) {
  if (!options.out) return {};
  std::vector<std::string> unreadable;  // for `compare` to report
  const std::vector<RunResult> runs = load_results({options.out->string()}, unreadable);
  Inventory earlier;
  for (const DeviceRuns& device : track_devices(runs, shared_uuids(runs))) {
    if (device.record().host == options.host) earlier.devices.push_back({device.record()});
  }
  auto lost = matching_devices(earlier, unmatched_selectors(inventory, options.devices));
  for (ChosenDevice& chosen : lost) chosen.excuse = "the device was not found";
  return lost;
}

}  // namespace twinbench
