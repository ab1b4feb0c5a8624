#include "backends/discovery.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "backends/identity.hpp"
#include "backends/opencl/device.hpp"
#include "backends/opencl/direct_driver.hpp"
#include "backends/opencl/installed_drivers.hpp"
#include "platform/names.hpp"
#include "platform/system.hpp"
#include "platform/valid_utf8.hpp"

namespace twinbench::opencl {
namespace {

constexpr cl_uint kNvidiaVendor = 0x10DE;
// Queries of extensions that older headers lack.
constexpr cl_device_info kUuidKhr = 0x106A;
constexpr cl_device_info kPciBusInfoKhr = 0x410F;
constexpr cl_device_info kCapabilityMajorNv = 0x4000;
constexpr cl_device_info kCapabilityMinorNv = 0x4001;
constexpr cl_device_info kKernelExecTimeoutNv = 0x4005;
constexpr cl_device_info kPciBusIdNv = 0x4008;
constexpr cl_device_info kPciSlotIdNv = 0x4009;
constexpr cl_device_info kPciDomainIdNv = 0x400A;
constexpr cl_device_info kTopologyAmd = 0x4037;
constexpr cl_device_info kBoardNameAmd = 0x4038;

struct TopologyAmd {
  static constexpr cl_uint kPcie = 1;
  cl_uint type;
  std::array<cl_uchar, 17> unused;
  cl_uchar bus, device, function;
};

template <typename Object>
std::string text_of(const Object& object, cl_uint name) {
  return platform::valid_utf8(trim_driver_text(info_of<std::string>(object, name)));
}

// AMD's device name is an instruction set, which many models share, and its older stacks give the
// bus in no other way.
void add_amd_identity(const cl::Device& device, DeviceInfo& info) {
  std::string board;
  if (device.getInfo(kBoardNameAmd, &board) == CL_SUCCESS && !trim_driver_text(board).empty()) {
    info.name = fmt::format("{} ({})", platform::valid_utf8(trim_driver_text(board)), info.name);
  }
  const auto place = optional_info<TopologyAmd>(device, kTopologyAmd);
  if (!info.pci && place && place->type == TopologyAmd::kPcie) {
    info.pci = format_pci(0, place->bus, place->device, place->function);
    info.lacks_pci_domain = true;
  }
}

void add_card_identity(const cl::Device& device, const std::string& extensions, DeviceInfo& info) {
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  const bool nvidia = info_of<cl_uint>(device, CL_DEVICE_VENDOR_ID) == kNvidiaVendor;
  if (has("cl_khr_device_uuid")) {
    info.uuid = format_uuid(optional_info<Uuid>(device, kUuidKhr).value_or(Uuid{}), nvidia);
  }
  constexpr cl_device_info kLuidValidKhr = 0x106C, kLuidKhr = 0x106D;
  if (platform::kCardsHaveLuids &&
      optional_info<cl_bool>(device, kLuidValidKhr).value_or(CL_FALSE) != CL_FALSE)
    info.luid = optional_info<platform::Luid>(device, kLuidKhr);
  if (platform::watchdog_seconds()) info.watchdog = true;  // unless its driver knows better
  if (has("cl_khr_pci_bus_info")) {
    if (const auto pci = optional_info<std::array<cl_uint, 4>>(device, kPciBusInfoKhr)) {
      info.pci = format_pci((*pci)[0], (*pci)[1], (*pci)[2], (*pci)[3]);
    }
  }
  if (has("cl_amd_device_attribute_query")) add_amd_identity(device, info);
  if (!has("cl_nv_device_attribute_query")) return;
  const auto bus = optional_info<cl_uint>(device, kPciBusIdNv);
  const auto slot = optional_info<cl_uint>(device, kPciSlotIdNv);
  if (!info.pci && bus && slot) {
    info.pci = format_pci(optional_info<cl_uint>(device, kPciDomainIdNv).value_or(0), *bus,
                          *slot >> 3, *slot & 7);
  }
  if (const auto limited = optional_info<cl_bool>(device, kKernelExecTimeoutNv)) {
    info.watchdog = *limited != CL_FALSE;
  }
  // NVIDIA's compiler takes inline PTX. Driver 580 is the first known to take 8-bit floats.
  info.ptx_level = 10 * optional_info<cl_uint>(device, kCapabilityMajorNv).value_or(0) +
                   optional_info<cl_uint>(device, kCapabilityMinorNv).value_or(0);
  int driver = 0;
  std::from_chars(info.driver.data(), info.driver.data() + info.driver.size(), driver);
  if (driver < 580) info.ptx_level = std::min(info.ptx_level, 86U);
  info.fp16 = info.ptx_level >= 53;
}

// ROCm names a device for its architecture. Intel's units that split an operand are the narrower.
unsigned matrix_lanes_of(const std::string& name, const std::string& extensions) {
  const auto has = [&](const char* one) { return extensions.find(one) != std::string::npos; };
  if (has("cl_intel_subgroup_split_matrix_multiply_accumulate")) return 8;
  if (has("cl_intel_subgroup_matrix_multiply_accumulate")) return 16;
  if (name.starts_with("gfx90a") || name.starts_with("gfx942") || name.starts_with("gfx950"))
    return 64;
  return name.starts_with("gfx11") || name.starts_with("gfx120") ? 32 : 0;
}

DeviceInfo describe(const cl::Device& device) {
  const cl::Platform platform(info_of<cl_platform_id>(device, CL_DEVICE_PLATFORM));
  const auto type = info_of<cl_device_type>(device, CL_DEVICE_TYPE);
  const std::string extensions = text_of(device, CL_DEVICE_EXTENSIONS);
  DeviceInfo info;
  info.backend = Backend::opencl;
  // Simulators claim every type at once.
  info.type = (type & CL_DEVICE_TYPE_CPU) != 0   ? DeviceType::cpu
              : (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu
                                                 : DeviceType::accelerator;
  info.name = text_of(device, CL_DEVICE_NAME);
  info.platform = text_of(platform, CL_PLATFORM_NAME);
  info.driver = text_of(device, CL_DRIVER_VERSION);
  info.toolkit = text_of(device, CL_DEVICE_OPENCL_C_VERSION);
  info.memory_bytes = info_of<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  info.max_buffer_bytes = info_of<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  info.cache_bytes = info_of<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  info.most_local_bytes = info.local_memory_bytes =
      info_of<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  info.compute_units = std::max(1U, info_of<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS));
  info.max_group_size = info_of<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  info.clock_mhz = info_of<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  info.shares_host_memory = info.type == DeviceType::cpu ||
                            optional_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) ==
                                std::optional<cl_bool>(CL_TRUE);
  info.fp64 = extensions.find("cl_khr_fp64") != std::string::npos;
  constexpr cl_device_fp_config kExact = CL_FP_ROUND_TO_NEAREST | CL_FP_DENORM;
  info.fp16 = extensions.find("cl_khr_fp16") != std::string::npos &&
              (optional_info<cl_device_fp_config>(device, CL_DEVICE_HALF_FP_CONFIG).value_or(0) &
               kExact) == kExact;
  info.matrix_lanes = matrix_lanes_of(info.name, extensions);
  info.embedded_profile = text_of(device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE";
  if (info.type == DeviceType::cpu) {
    // A CPU driver's UUID, where it has one, is the same on every machine.
    info.int_vector_width =
        std::max(1U, info_of<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_INT));
    info.watchdog = false;
  } else {
    add_card_identity(device, extensions, info);
    info.ecc = info_of<cl_bool>(device, CL_DEVICE_ERROR_CORRECTION_SUPPORT) != CL_FALSE;
  }
  return info;
}

Absence explain_empty(const std::string& platform, cl_int status) {
  const bool nvidia = platform.starts_with("NVIDIA");
  const std::string source = fmt::format("OpenCL platform '{}'", platform);
  if (status != CL_SUCCESS && status != CL_DEVICE_NOT_FOUND) {
    return {source, "listing its devices fails with " + status_name(status),
            "reinstall that driver, or remove its file from /etc/OpenCL/vendors",
            nvidia ? Absence::Gravity::driver_fails : Absence::Gravity::odd};
  }
  const char* fix = "none needed, unless it should drive a card in this machine";
  if (platform == "rusticl") fix = "to use it, name a driver in RUSTICL_ENABLE, such as radeonsi";
  if (platform == "Portable Computing Language") fix = "unset POCL_DEVICES";
  return {source, "it has no device", fix};
}

using PlatformDevices = std::pair<std::string, std::vector<cl::Device>>;  // with its name

// A driver that is registered twice, or installed in two places, lists its devices again.
bool repeats(const PlatformDevices& one, const PlatformDevices& other) {
  const auto identity = [](const cl::Device& device) {
    const DeviceInfo info = describe(device);
    return std::tuple(info.name, info.driver, info.uuid, info.pci);
  };
  try {
    return one.first == other.first &&
           std::ranges::equal(one.second, other.second, {}, identity, identity);
  } catch (const DeviceError&) {
    return false;  // discover() reports it
  }
}

// Every platform's devices, in the loader's order. A direct driver's come last, so that an index
// means the same to a program that has only the loader.
std::vector<cl::Device> list_devices(std::vector<Absence>& absences) {
  std::vector<cl::Platform> platforms;
  const auto& direct = direct_platforms();
  const cl_int listed = has_loader() ? cl::Platform::get(&platforms) : CL_SUCCESS;
  for (cl_platform_id platform : direct) platforms.emplace_back(platform);
  if (platforms.empty()) {
    absences.push_back({"OpenCL", "the loader finds no platform: " + status_name(listed),
                        "install your card's OpenCL driver, or pocl-opencl-icd for the CPU"});
    return {};
  }
  std::vector<PlatformDevices> seen;
  std::vector<cl::Device> all;
  for (const cl::Platform& platform : platforms) {
    PlatformDevices own;
    auto& [name, devices] = own;
    if (platform.getInfo(CL_PLATFORM_NAME, &name) != CL_SUCCESS) name = "unnamed";
    const cl_int status = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (status != CL_SUCCESS || devices.empty()) {
      absences.push_back(explain_empty(trim_driver_text(name), status));
    } else if (std::ranges::none_of(seen, [&](const auto& other) { return repeats(own, other); })) {
      all.insert(all.end(), devices.begin(), devices.end());
      seen.push_back(own);
    }
  }
  return all;
}

// The loader passes over these in silence.
void note_unloadable_drivers(std::vector<Absence>& absences) {
  if (platform::preloaded_symbol("clGetPlatformIDs") != nullptr) return;  // no driver is used
  for (const InstalledDriver& driver : installed_drivers()) {
    if (!driver.registered()) continue;
    const DriverCall loading;
    if (const auto why = platform::why_unloadable(driver.library)) {
      absences.push_back(
          {driver.named_in,
           fmt::format("it names {}, which cannot be loaded: {}", driver.library, *why),
           fmt::format("reinstall that driver, or remove {}", driver.named_in),
           Absence::Gravity::odd});
    }
  }
}

// What every kernel of ours relies on.
void require_basics(const cl::Device& device, const DeviceInfo& info) {
  if (info.embedded_profile &&
      text_of(device, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") == std::string::npos) {
    throw DeviceError(DeviceError::Kind::unsupported,
                      "an embedded profile without 64-bit integers");
  }
  if (text_of(device, CL_DEVICE_VERSION).starts_with("OpenCL 1.0")) {
    throw DeviceError(DeviceError::Kind::unsupported, "OpenCL 1.0, where 1.1 is needed");
  }
}

void note_nvidia_left_out(std::vector<Absence>& absences) {
  const bool listed = std::ranges::any_of(installed_drivers(), is_nvidia_driver);
  // A process that was given one driver to try says nothing of the others.
  const auto only = platform::environment("OCL_ICD_FILENAMES");
  if (listed || (only && only == platform::environment("OCL_ICD_VENDORS"))) return;
  const DriverCall loading;
  if (platform::library_symbol(kNvidiaLibrary, "clGetExtensionFunctionAddress") == nullptr) return;
  absences.push_back(
      {"NVIDIA's OpenCL",
       fmt::format("{} is installed, but the loader's variables leave it out", kNvidiaLibrary),
       "unset OCL_ICD_VENDORS and OCL_ICD_FILENAMES", Absence::Gravity::odd});
}

}  // namespace

Discovery discover() {
  if (!has_loader() && direct_platforms().empty()) {
    return {{},
            {{"OpenCL", fmt::format("its loader, {}, is not installed", kLoaderLibrary),
              platform::kHowToGetOpenCl}}};
  }
  Discovery found;
  // First, since Khronos's loader cuts OCL_ICD_FILENAMES apart where it lies.
  note_nvidia_left_out(found.absences);
  note_unloadable_drivers(found.absences);
  const auto devices = list_devices(found.absences);
  found.listed = devices.size();
  for (std::size_t index = 0; index < devices.size(); ++index) {
    try {
      found.devices.push_back({index, describe(devices[index])});
    } catch (const DeviceError& error) {
      found.absences.push_back({fmt::format("OpenCL device {}", index), error.what(),
                                "run clinfo; reinstall the driver if that fails too",
                                Absence::Gravity::driver_fails});
    }
  }
  settle_pci_domains(found.devices);
  return found;
}

std::size_t count_devices() {
  std::vector<Absence> absences;
  return list_devices(absences).size();
}

std::unique_ptr<Device> open_device(std::size_t index, const std::vector<std::size_t>& peers) {
  std::vector<Absence> absences;
  const auto devices = list_devices(absences);
  std::vector<cl::Device> handles;
  std::vector<DeviceInfo> infos;
  for (std::size_t at = 0; at <= peers.size(); ++at) {
    const std::size_t wanted = at == 0 ? index : peers[at - 1];
    if (wanted >= devices.size()) {
      throw DeviceError(DeviceError::Kind::other, "the driver no longer lists the device");
    }
    require_basics(handles.emplace_back(devices[wanted]),
                   infos.emplace_back(describe(devices[wanted])));
  }
  const auto platform_of = [](const cl::Device& one) {
    return info_of<cl_platform_id>(one, CL_DEVICE_PLATFORM);
  };
  // Intel's driver has several platforms of one name.
  if (!peers.empty() &&
      std::cmp_less(std::ranges::count(handles, platform_of(handles[0]), platform_of),
                    handles.size()))
    throw DeviceError(DeviceError::Kind::unsupported, "the devices are of different platforms");
  // Buffers can be shared only within a context.
  const auto context = create<cl::Context>("clCreateContext", handles, nullptr, nullptr, nullptr);
  auto device = std::make_unique<ClDevice>(context, handles[0], infos[0]);
  for (std::size_t at = 1; at < handles.size(); ++at) device->add_peer(handles[at], infos[at]);
  return device;
}

}  // namespace twinbench::opencl
