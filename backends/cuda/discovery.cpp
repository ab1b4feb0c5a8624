#include "backends/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>

#include "backends/cuda/api.hpp"
#include "backends/identity.hpp"
#include "platform/system.hpp"
#include "platform/valid_utf8.hpp"

namespace twinbench::cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

// 0 without a driver, or with only the toolkit's stub of one.
int driver_version() {
  const DriverCall loading;
  int version = 0;
  if (platform::library_symbol(kDriverLibrary, "cuDriverGetVersion") == nullptr) return 0;
  return TWINBENCH_CUDA_TRY(cuDriverGetVersion, &version) == CUDA_SUCCESS ? version : 0;
}

Absence explain(CUresult status) {
  if (status != CUDA_ERROR_NO_DEVICE && status != CUDA_SUCCESS) {
    return {"CUDA", "the driver fails to start: " + describe_status(status),
            fix_on_host(status).value_or(
                "run nvidia-smi and read dmesg; after a driver update, reboot"),
            Absence::Gravity::driver_fails};
  }
  if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
    return {"CUDA", fmt::format("CUDA_VISIBLE_DEVICES='{}' leaves no card", visible),
            "unset it, or name a card that exists", Absence::Gravity::usual, true};
  }
  return {"CUDA", "the NVIDIA driver is installed and finds no card",
          "run nvidia-smi, and look for NVRM or Xid lines in dmesg"};
}

// Why there is no driver that could run this build's kernels, if there is none.
std::optional<Absence> lack_of_driver() {
  const int driver = driver_version();
  if (driver == 0) {
    return Absence{
        "CUDA", "no NVIDIA driver is installed",
        "if there is an NVIDIA card, install its driver (in a container, pass the card in)"};
  }
  // Machine code runs on any driver of its toolkit's major version, or of a later one.
  if (driver / 1000 >= CUDA_VERSION / 1000) return std::nullopt;
  return Absence{"CUDA",
                 fmt::format("the driver supports {}, and this build needs {}",
                             version_text(driver), version_text(CUDA_VERSION)),
                 "update the driver, or build with an older toolkit; OpenCL still reaches the card",
                 Absence::Gravity::hides_card};
}

// CUDA shows a process one slice in all before driver 570 (CUDA 12.8), and from then on one compute
// instance of each GPU instance.
void note_hidden_slices(Discovery& found) {
  const bool sliced = std::ranges::any_of(found.devices, [](const FoundDevice& one) {
    return one.info.name.find(" MIG ") != std::string::npos;
  });
  if (!sliced || driver_version() >= 12080 || platform::environment("CUDA_VISIBLE_DEVICES")) return;
  found.absences.push_back(
      {"Any other MIG slice", "this driver shows a process only one",
       "run once for each slice of nvidia-smi -L, with its UUID in CUDA_VISIBLE_DEVICES",
       Absence::Gravity::odd});
}

}  // namespace

DeviceInfo describe(CUdevice card) {
  const auto attribute = [card](CUdevice_attribute which) {
    int value = 0;
    TWINBENCH_CUDA(cuDeviceGetAttribute, &value, which, card);
    return value;
  };
  std::array<char, 256> name{};
  TWINBENCH_CUDA(cuDeviceGetName, name.data(), name.size(), card);
  CUuuid uuid{};  // only the second version tells MIG slices apart
  TWINBENCH_CUDA(cuDeviceGetUuid_v2, &uuid, card);
  std::size_t memory = 0;
  TWINBENCH_CUDA(cuDeviceTotalMem, &memory, card);

  DeviceInfo info;
  info.backend = Backend::cuda;
  info.name = platform::valid_utf8(trim_driver_text({name.data(), name.size()}));
  const int capability = 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
  info.platform = fmt::format("{}, sm_{}", version_text(driver_version()), capability);
  info.toolkit = version_text(CUDA_VERSION);
  info.uuid = format_uuid(std::bit_cast<Uuid>(uuid), true);
  info.pci = format_pci(attribute(CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID),
                        attribute(CU_DEVICE_ATTRIBUTE_PCI_BUS_ID),
                        attribute(CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID), 0);
  info.driver = version_text(driver_version());  // CUDA has no finer one; the sensors do
  info.memory_bytes = info.max_buffer_bytes = memory;
  info.cache_bytes = attribute(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE);
  info.local_memory_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK);
  info.most_local_bytes = attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  info.compute_units = attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  info.max_group_size = attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
  info.clock_mhz = attribute(CU_DEVICE_ATTRIBUTE_CLOCK_RATE) / 1000;
  info.shares_host_memory = attribute(CU_DEVICE_ATTRIBUTE_INTEGRATED) != 0;
  const double transfers_per_second = 2e3 * attribute(CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE);
  const int bus_bits = attribute(CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH);
  if (!info.shares_host_memory && transfers_per_second > 0 && bus_bits > 0) {
    info.peak_bytes_per_second = transfers_per_second * bus_bits / 8;
  }
  info.fp64 = true;
  info.fp16 = capability >= 53;
  info.ptx_level = capability;
  info.watchdog = attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0;
  if constexpr (platform::kCardsHaveLuids) {
    platform::Luid luid{};
    unsigned nodes = 0;
    // A card that drives no display may have none.
    if (TWINBENCH_CUDA_TRY(cuDeviceGetLuid, luid.data(), &nodes, card) == CUDA_SUCCESS)
      info.luid = luid;
    info.manages_own_memory = attribute(CU_DEVICE_ATTRIBUTE_TCC_DRIVER) != 0;
  }
  info.ecc = attribute(CU_DEVICE_ATTRIBUTE_ECC_ENABLED) != 0;
  return info;
}

Discovery discover() {
  if (const auto lack = lack_of_driver()) return {{}, {*lack}};
  int count = 0;
  CUresult status = TWINBENCH_CUDA_TRY(cuInit, 0);
  if (status == CUDA_SUCCESS) status = TWINBENCH_CUDA_TRY(cuDeviceGetCount, &count);
  if (status != CUDA_SUCCESS || count == 0) return {{}, {explain(status)}};

  Discovery found{.listed = static_cast<std::size_t>(count)};
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      CUdevice card = 0;
      TWINBENCH_CUDA(cuDeviceGet, &card, ordinal);
      found.devices.push_back({static_cast<std::size_t>(ordinal), describe(card)});
    } catch (const DeviceError& error) {
      found.absences.push_back({fmt::format("CUDA device {}", ordinal), error.what(),
                                "run nvidia-smi and read dmesg", Absence::Gravity::driver_fails});
    }
  }
  note_hidden_slices(found);
  return found;
}

}  // namespace twinbench::cuda
