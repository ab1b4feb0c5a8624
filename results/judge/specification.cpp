#include "results/judge/specification.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "platform/add_once.hpp"
#include "results/model/case_views.hpp"

namespace twinbench {
namespace {

using ModelRows = std::vector<const Model*>;

constexpr double kLeastMemoryShare = 0.9;

bool has_id_of(const DeviceRecord& device, const Model& model) {
  return device.pci_id && model.pci_ids.find(*device.pci_id) != std::string::npos;
}

bool has_bandwidth_of(const DeviceRecord& device, const Model& model) {
  return std::abs(device.peak_bytes_per_second.value_or(0) / model.bandwidth_gb_s / 1e9 - 1) < 0.03;
}

// Leaves them as they are if none would be left.
bool narrow(ModelRows& variants, const auto& wanted) {
  if (std::ranges::none_of(variants, wanted)) return false;
  std::erase_if(variants, [&](const Model* model) { return !wanted(model); });
  return true;
}

void keep_highest(ModelRows& variants, const auto& figure) {
  const auto most = figure(std::ranges::max(variants, {}, figure));
  narrow(variants, [&](const Model* model) { return figure(model) == most; });
}

// An MI300 may be split into up to eight devices that keep its name.
bool is_partition(const DeviceRecord& device, const Model& model) {
  const std::uint64_t whole = model.compute_units(), own = device.compute_units;
  return (model.architecture == "gfx942" || model.architecture == "gfx950") && own > 0 &&
         own < whole && whole % own == 0 && whole / own <= 8 &&
         static_cast<double>(device.memory_bytes * whole) >=
             kLeastMemoryShare * static_cast<double>(memory_of(model) * own);
}

// A part with little power holds its boost clock only under a light load. A laptop's row is of its
// lowest power, and the clock grows with about the third root of that.
double held_mhz(const Model& model, const Sighting& seen) {
  if (model.kind == ModelKind::desktop || model.kind == ModelKind::server) return model.boost_mhz;
  const bool is_heavy = model.kind == ModelKind::low_power && seen.result->name != "arithmetic/f32";
  const double mhz = std::lerp(model.base_mhz, model.boost_mhz, is_heavy ? 0.25 : 0.5);
  const auto watts = seen.sensors().value_or(Telemetry()).power_limit_w;
  if (model.kind != ModelKind::laptop || !watts || model.power_w <= 0) return mhz;
  constexpr double kMostGain = 1.3;
  return mhz * std::clamp(std::cbrt(*watts / model.power_w), 1.0, kMostGain);
}

}  // namespace

std::uint64_t memory_of(const Model& model) {
  // Error correction and the firmware take up to a tenth, and Intel's older drivers a fifth.
  const double bytes_a_gib = model.architecture.starts_with("xe") ? 0.9e9 : 1e9;
  return model.kind == ModelKind::shared ? 0 : std::llround(model.memory_gib * bytes_a_gib);
}

int cuda_generation_in(const std::string& text) {
  const auto at = text.find("sm_");
  return at == std::string::npos ? 0 : static_cast<int>(std::strtol(&text[at + 3], nullptr, 10));
}

std::vector<const Model*> variants_of(const DeviceRecord& device, const ModelTable& table) {
  if (device.type == "cpu") return {};
  ModelRows variants = table.variants_named(device.name);
  // AMD's and Intel's drivers give a card that is newer than themselves no name of its own. The
  // parts of an NVIDIA card bear its id.
  const bool by_id = variants.empty() && !device.pci_id.value_or("10de").starts_with("10de");
  if (by_id) {
    variants = table.all();
    std::erase_if(variants, [&](const Model* model) { return !has_id_of(device, *model); });
  }
  if (variants.empty() || is_partition(device, *variants[0])) return {};
  const bool fits = narrow(variants, [&](const Model* model) {
    return device.compute_units >= model->compute_units() &&
           static_cast<double>(device.memory_bytes) >=
               kLeastMemoryShare * static_cast<double>(memory_of(*model));
  });
  if (by_id && !fits) return {};
  narrow(variants, [&](const Model* model) { return has_id_of(device, *model); });
  keep_highest(variants, [&](const Model* model) {
    const double sign = fits ? 1 : -1;
    return std::pair(sign * static_cast<double>(model->multiprocessors),
                     sign * static_cast<double>(memory_of(*model)));
  });
  narrow(variants, [&](const Model* model) { return has_bandwidth_of(device, *model); });
  return variants;
}

std::vector<std::string> lookalikes_of(const DeviceRecord& device, const ModelTable& table) {
  ModelRows alike = table.all();
  std::erase_if(alike, [&](const Model* model) {
    const double share = static_cast<double>(device.memory_bytes) / (model->memory_gib * (1 << 30));
    const int generation = cuda_generation_in(device.platform);
    return model->compute_units() != device.compute_units || share < 0.75 || share > 1.05 ||
           (generation > 0 && generation != cuda_generation_in(model->architecture));
  });
  narrow(alike, [&](const Model* model) { return has_id_of(device, *model); });
  narrow(alike, [&](const Model* model) { return has_bandwidth_of(device, *model); });
  // Of the maker that its name says.
  const ModelRows named = variants_of(device, table);
  narrow(alike, [&](const Model* model) {
    return !named.empty() && model->architecture[0] == named[0]->architecture[0];
  });
  std::vector<std::string> names;
  for (const Model* model : alike) add_once(names, model->name);
  return names;
}

double specified_rate(const Model& model, const Sighting& seen) {
  const DeviceRecord& device = seen.run->device;
  const CaseResult& result = *seen.result;
  // Published rates of these lie that much lower than others'.
  constexpr double kLowerShare = 0.85, kLibraryShare = 0.5;
  const bool nvidia = model.architecture.starts_with("sm_");
  if (result.name == "memory/read") {
    const bool lower = model.kind == ModelKind::shared ||
                       (nvidia ? device.ecc == true && model.bandwidth_gb_s < 1000
                               : model.kind == ModelKind::server);
    return model.bandwidth_gb_s * 1e9 * (lower ? kLowerShare : 1);
  }
  const double clocks = 1e6 * static_cast<double>(model.multiprocessors) * held_mhz(model, seen);
  const Architecture& units = model.units();
  if (result.name == "arithmetic/f32") return clocks * units.f32_ops * (nvidia ? 1 : kLowerShare);
  // An H100 gains half by it, and one with less power may gain less.
  constexpr double kWgmmaGain = 1.3;
  if (result.name == "arithmetic/tensor")
    return clocks * units.tensor_case_ops * (implementation_of(result) == "wgmma" ? kWgmmaGain : 1);
  const bool is_library_product =
      (result.name == "matrix/bf16/8192" || result.name == "matrix/f16/8192") &&
      implementation_of(result).starts_with("cuBLAS");
  // Before Ampere the tensor cores have no bf16.
  const bool has_format =
      result.name == "matrix/f16/8192" || cuda_generation_in(model.architecture) >= 80;
  return is_library_product && has_format ? clocks * units.tensor_ops * kLibraryShare : 0;
}

double own_peak_rate(const DeviceRecord& device, const CaseResult& result) {
  if (result.name == "memory/read") return device.peak_bytes_per_second.value_or(0);
  const double clocks = 1e6 * static_cast<double>(device.compute_units * device.clock_mhz);
  // Half of what the weakest card of its generation does, since its power is unknown.
  if (result.name == "arithmetic/tensor")
    return clocks *
           least_tensor_case_ops(fmt::format("sm_{}", cuda_generation_in(device.platform))) / 2;
  if (result.name != "arithmetic/f32") return 0;
  // The fewest lanes that any of the maker's multiprocessors has, unless its generation is known.
  const std::string names = device.platform + device.name;
  const bool is_wide = names.find("NVIDIA") != std::string::npos ||
                       names.find("AMD") != std::string::npos || device.backend == "cuda";
  const double lanes = cuda_generation_in(device.platform) >= 86 ? 128 : is_wide ? 64 : 8;
  return 2 * lanes * clocks;
}

}  // namespace twinbench
