#include "backends/discovery.hpp"

#include <fmt/format.h>

#include <cstring>

#include "backends/cuda/describe.hpp"
#include "backends/cuda/launch.hpp"
#include "backends/identity.hpp"
#include "backends/nvml.hpp"
#include "platform/system.hpp"

namespace twinbench {
namespace cuda {
namespace {

std::string version_text(int version) {
  return fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
}

int driver_version() {
  int version = 0;
  const DriverCall in_driver;
  return cudaDriverGetVersion(&version) == cudaSuccess ? version : 0;
}

int attribute(cudaDeviceAttr which, int ordinal) {
  int value = 0;
  TWINBENCH_CUDA_CHECK(cudaDeviceGetAttribute(&value, which, ordinal));
  return value;
}

// The runtime's UUID is the whole card's; only the driver's tells MIG slices apart.
Uuid uuid_of(int ordinal, const cudaDeviceProp& properties) {
  const DriverCall in_driver;
  const auto get_device =
      reinterpret_cast<int (*)(int*, int)>(platform::library_symbol("libcuda.so.1", "cuDeviceGet"));
  const auto get_uuid = reinterpret_cast<int (*)(Uuid*, int)>(
      platform::library_symbol("libcuda.so.1", "cuDeviceGetUuid_v2"));
  Uuid uuid{};
  int handle = 0;
  if (get_device == nullptr || get_uuid == nullptr || get_device(&handle, ordinal) != 0 ||
      get_uuid(&uuid, handle) != 0) {
    std::memcpy(uuid.data(), properties.uuid.bytes, uuid.size());
  }
  return uuid;
}

Absence explain(cudaError_t status) {
  const int driver = driver_version();
  if (status == cudaErrorStubLibrary || (status == cudaErrorInsufficientDriver && driver == 0)) {
    return {"CUDA", "no NVIDIA driver is installed",
            "if there is an NVIDIA card, install its driver (in a container, pass the card in)"};
  }
  if (status == cudaErrorInsufficientDriver) {
    return {"CUDA",
            fmt::format("the driver supports {}, and this build needs {}", version_text(driver),
                        version_text(CUDART_VERSION)),
            "update the driver, or build with an older toolkit; OpenCL still reaches the card",
            Absence::Gravity::hides_card};
  }
  if (status == cudaErrorNoDevice || status == cudaSuccess) {
    if (const char* visible = std::getenv("CUDA_VISIBLE_DEVICES")) {
      return {"CUDA", fmt::format("CUDA_VISIBLE_DEVICES='{}' leaves no card", visible),
              "unset it, or name a card that exists"};
    }
    return {"CUDA", "the NVIDIA driver is installed and finds no card",
            "run nvidia-smi, and look for NVRM or Xid lines in dmesg"};
  }
  return {"CUDA",
          fmt::format("the driver fails to start: {} ({})", cudaGetErrorString(status),
                      cudaGetErrorName(status)),
          "run nvidia-smi and read dmesg; after a driver update, reboot",
          Absence::Gravity::driver_fails};
}

}  // namespace

DeviceInfo describe(int ordinal) {
  cudaDeviceProp card{};
  TWINBENCH_CUDA_CHECK(cudaGetDeviceProperties(&card, ordinal));
  DeviceInfo info;
  info.backend = Backend::cuda;
  info.name = trim_driver_text({card.name, sizeof card.name});
  info.platform =
      fmt::format("{}, sm_{}{}", version_text(driver_version()), card.major, card.minor);
  info.toolkit = version_text(CUDART_VERSION);
  info.uuid = format_uuid(uuid_of(ordinal, card), true);
  info.pci = format_pci(card.pciDomainID, card.pciBusID, card.pciDeviceID, 0);
  info.driver = Sensors(info).driver_version().value_or(version_text(driver_version()));
  info.memory_bytes = info.max_buffer_bytes = card.totalGlobalMem;
  info.cache_bytes = card.l2CacheSize;
  info.local_memory_bytes = card.sharedMemPerBlock;
  info.compute_units = card.multiProcessorCount;
  info.max_group_size = card.maxThreadsPerBlock;
  info.clock_mhz = attribute(cudaDevAttrClockRate, ordinal) / 1000;
  info.shares_host_memory = card.integrated != 0;
  const double transfers_per_second = 2e3 * attribute(cudaDevAttrMemoryClockRate, ordinal);
  if (!info.shares_host_memory && transfers_per_second > 0 && card.memoryBusWidth > 0) {
    info.peak_bytes_per_second = transfers_per_second * card.memoryBusWidth / 8;
  }
  info.fp64 = true;
  info.watchdog = attribute(cudaDevAttrKernelExecTimeout, ordinal) != 0;
  info.ecc = card.ECCEnabled != 0;
  return info;
}

}  // namespace cuda

Discovery discover(Cuda) {
  int count = 0;
  const cudaError_t status = [&count] {
    const DriverCall in_driver;
    return cudaGetDeviceCount(&count);
  }();
  if (status != cudaSuccess || count == 0) return {{}, {cuda::explain(status)}};

  Discovery found;
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    try {
      found.devices.push_back({static_cast<std::size_t>(ordinal), cuda::describe(ordinal)});
    } catch (const DeviceError& error) {
      found.absences.push_back({fmt::format("CUDA device {}", ordinal), error.what(),
                                "run nvidia-smi and read dmesg", Absence::Gravity::driver_fails});
    }
  }
  return found;
}

}  // namespace twinbench
