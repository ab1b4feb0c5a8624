// NVIDIA's cards: finding them in the management library, and what moves as they work.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <thread>
#include <utility>
#include <vector>

#include "backends/sensors/nvml_calls.hpp"
#include "backends/sensors/pci_files.hpp"
#include "backends/sensors/sensors.hpp"
#include "platform/add_once.hpp"
#include "platform/errors.hpp"
#include "platform/names.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench {
namespace {

constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;
constexpr int kDieSensor = 0;
constexpr int kShutdownThreshold = 0;
constexpr int kCorrected = 0;
constexpr int kUncorrected = 1;
constexpr int kSinceDriverLoad = 0;
constexpr unsigned kMemoryTemperatureField = 82;
constexpr unsigned kInstantPowerField = 186;
constexpr unsigned kShutdownMarginField = 193;
constexpr std::uint64_t kXidEvents = 8;
constexpr unsigned kNoInstance = 0xFFFFFFFF;

// Idling and clocks that the administrator chose are not throttling. A reason counts once it has
// lasted: a change of clocks sets some for a moment.
struct ThrottleBit {
  std::uint64_t bit;
  const char* name;
  double least_seconds;
};
constexpr std::array<ThrottleBit, 5> kThrottleBits = {{{0x04, "power-cap", 0},
                                                       {0x08, "hardware-slowdown", 0.25},
                                                       {0x20, "thermal", 0.25},
                                                       {0x40, "hardware-thermal", 0.04},
                                                       {0x80, "power-brake", 0.04}}};

struct NvmlMemory {
  std::uint64_t total, free, used;
};

struct NvmlProcess {
  unsigned pid;
  std::uint64_t memory;
  unsigned gpu_instance, compute_instance;
};

struct NvmlEvent {
  void* device;
  std::uint64_t type, data;
  unsigned gpu_instance, compute_instance;
};

struct NvmlMargin {
  unsigned version;
  int celsius;
};

struct NvmlPci {
  std::array<char, 16> old_text;
  unsigned domain, bus, device, id, subsystem;
  std::array<char, 32> text;
};

using nvml::ask, nvml::ask_text;

// A card without the sensor may give 0.
std::optional<unsigned> ask_sensor(void* card, unsigned field) {
  const auto value = nvml::ask_field(card, field);
  return value > 0 ? std::optional<unsigned>(*value) : std::nullopt;
}

std::optional<double> watts(std::optional<unsigned> milliwatts) {
  return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
}

// Drivers before 510 have only the second version, of the same layout.
std::optional<std::vector<NvmlProcess>> list_processes(void* device, const char* sort) {
  for (const int version : {3, 2}) {
    const auto name = fmt::format("nvmlDeviceGet{}RunningProcesses_v{}", sort, version);
    std::vector<NvmlProcess> list(1024);
    auto count = static_cast<unsigned>(list.size());
    if (!nvml::call(name.c_str(), device, &count, list.data())) continue;
    list.resize(count);
    return list;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> count_processes(void* device) {
  const auto computing = list_processes(device, "Compute");
  if (!computing) return std::nullopt;
  const auto drawing = list_processes(device, "Graphics").value_or(std::vector<NvmlProcess>());
  return computing->size() + std::ranges::count_if(drawing, [&](const NvmlProcess& process) {
           return std::ranges::count(*computing, process.pid, &NvmlProcess::pid) == 0;
         });
}

std::string bus_id_of(const NvmlPci& pci) {
  return format_pci(pci.domain, pci.bus, pci.device, 0);
}

std::string error_in_words(int status) {
  static const std::map<int, const char*> kWords = {{9, " (the driver is not loaded)"},
                                                    {15, " (the GPU is lost)"},
                                                    {16, " (the GPU needs a reset)"},
                                                    {18, " (the library and the driver differ)"}};
  return fmt::format("the error {}{}", status, kWords.contains(status) ? kWords.at(status) : "");
}

// False without the library.
bool start_nvml() {
  const int status = nvml::status_of("nvmlInit_v2");
  if (status != 0 && status != nvml::kFunctionNotFound)
    throw EnvironmentError("nvmlInit gave " + error_in_words(status));
  return status == 0;
}

std::vector<std::string> addresses_on_the_bus() {
  std::vector<std::string> addresses;
  for (const auto& device : sysfs::entries_in(sysfs::folder_of(""))) {
    if (sysfs::value_in<std::string>(device / "vendor") == "0x10de" &&
        sysfs::value_in<std::string>(device / "class").value_or("").starts_with("0x03"))
      addresses.push_back(device.filename().string());
  }
  return addresses;
}

// A card that was lost keeps its handle and its address, so it is asked for a reading. 0 if it
// answers, if only that it has no such sensor.
int error_of_reading(void* card) {
  constexpr std::array kRefusals = {2, 3, 4, nvml::kFunctionNotFound};
  unsigned celsius = 0;
  const int status = nvml::status_of("nvmlDeviceGetTemperature", card, kDieSensor, &celsius);
  return std::ranges::count(kRefusals, status) > 0 ? 0 : status;
}

// A MIG slice has memory and processes of its own. All else is its card's.
class NvmlSensors final : public Sensors {
 public:
  explicit NvmlSensors(void* device) : card_(device), own_(device) {
    unsigned partitioned = 0;
    unsigned after_reset = 0;
    if (ask("nvmlDeviceIsMigDeviceHandle", device) > 0U) {
      card_ = ask<void*>("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", device).value_or(device);
      instance_ = ask("nvmlDeviceGetGpuInstanceId", device);
    } else if (nvml::call("nvmlDeviceGetMigMode", device, &partitioned, &after_reset) &&
               partitioned > 0) {
      own_ = nullptr;  // the driver gave us the card's identity for one of its slices
    }
    serial_ = ask_text("nvmlDeviceGetSerial", card_);
    vbios_ = ask_text("nvmlDeviceGetVbiosVersion", card_);
    events_ = ask<void*>("nvmlEventSetCreate");
    if (events_ && !nvml::call("nvmlDeviceRegisterEvents", card_, kXidEvents, *events_))
      events_.reset();
    // Some cards give a margin here, or nothing sensible.
    shutdown_c_ = ask("nvmlDeviceGetTemperatureThreshold", card_, kShutdownThreshold);
    if (shutdown_c_ < 60U || shutdown_c_ > 130U) shutdown_c_.reset();
    shutdown_margin_c_ = nvml::ask_field(card_, kShutdownMarginField);
    if (const auto pci = ask<NvmlPci>("nvmlDeviceGetPciInfo_v3", card_)) {
      pci_id_ = fmt::format("{:04x}:{:04x}", pci->id & 0xFFFF, pci->id >> 16);
      slot_width_ = sysfs::slot_width_above(sysfs::folder_of(bus_id_of(*pci)));
    }
  }

  SensorReading glance() override {
    SensorReading reading;
    add_glance(reading);
    add_throttling(reading.telemetry);
    return reading;
  }

  SensorReading read_in_full(Patience patience) override {
    constexpr double kLongestWaitSeconds = 0.3;
    const auto corrected = ecc_errors(kCorrected), uncorrected = ecc_errors(kUncorrected);
    const auto xids = take_xids();
    SensorReading reading{.telemetry =
                              lifetime_record(corrected.value_or(0) + uncorrected.value_or(0),
                                              xids && !xids->empty(), patience)};
    Telemetry& now = reading.telemetry;
    add_glance(reading);
    for (const Stopwatch waited; !add_throttling(now) && waited.seconds() < kLongestWaitSeconds;)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    now.max_sm_clock_mhz = ask("nvmlDeviceGetMaxClockInfo", card_, kSmClock);
    now.power_limit_w = watts(ask("nvmlDeviceGetEnforcedPowerLimit", card_));
    now.default_power_limit_w = watts(ask("nvmlDeviceGetPowerManagementDefaultLimit", card_));
    now.pcie_max_generation = ask("nvmlDeviceGetMaxPcieLinkGeneration", card_);
    now.pcie_replays = ask("nvmlDeviceGetPcieReplayCounter", card_);
    now.ecc_corrected = corrected;
    now.ecc_uncorrected = uncorrected;
    now.xids = xids;
    add_surroundings(now);
    nvml::add_link_errors(card_, now);
    reading.pci_id = pci_id_;
    reading.serial = serial_;
    reading.vbios = vbios_;
    reading.driver = driver_;
    if (own_ == nullptr) return reading;
    if (const auto memory = ask<NvmlMemory>("nvmlDeviceGetMemoryInfo", own_)) {
      reading.free_memory = memory->free;
    }
    reading.processes = count_processes(own_);
    return reading;
  }

 private:
  std::optional<std::uint64_t> ecc_errors(int kind) const {
    return ask<std::uint64_t>("nvmlDeviceGetTotalEccErrors", card_, kind, kSinceDriverLoad);
  }

  std::optional<std::vector<std::uint64_t>> take_xids() const {
    constexpr int kMostEvents = 256;
    if (!events_) return std::nullopt;
    std::vector<std::uint64_t> xids;
    NvmlEvent event{};
    for (int n = 0; n < kMostEvents && nvml::call("nvmlEventSetWait_v2", *events_, &event, 0U);
         ++n) {
      const bool of_another_slice =
          instance_ && event.gpu_instance != kNoInstance && event.gpu_instance != instance_;
      if (event.type == kXidEvents && !of_another_slice) add_once(xids, event.data);
    }
    return xids;
  }

  // The card keeps this in slow memory, and it changes only after an error.
  Telemetry lifetime_record(std::uint64_t errors, bool has_events, Patience patience) {
    constexpr double kSecondsBeforeInforom = 1;  // so that a short run is not held up
    if (std::exchange(errors_when_asked_, errors) != errors || has_events) {
      record_ = {.inforom_corrupt = record_.inforom_corrupt};
      nvml::add_lifetime_record(card_, record_);
    }
    if ((patience == Patience::ample || since_opening_.seconds() > kSecondsBeforeInforom) &&
        !std::exchange(inforom_asked_, true))
      record_.inforom_corrupt = nvml::has_corrupt_inforom(card_);
    return record_;
  }

  // False if a reason is set that has not lasted yet.
  bool add_throttling(Telemetry& now) {
    const auto bits = ask<std::uint64_t>("nvmlDeviceGetCurrentClocksThrottleReasons", card_);
    now.reads_throttling = bits.has_value();
    now.throttle_reasons.clear();
    bool settled = true;
    for (const auto& [bit, name, least_seconds] : kThrottleBits) {
      if ((bits.value_or(0) & bit) == 0) {
        since_set_.erase(bit);
      } else if (since_set_[bit].seconds() >= least_seconds) {
        now.throttle_reasons.emplace_back(name);
      } else {
        settled = false;
      }
    }
    return settled;
  }

  // From Ada on, the limits are margins below the heat at which the card begins to slow down.
  std::optional<double> shutdown_beside(std::optional<double> celsius) const {
    if (shutdown_c_ || !celsius || !shutdown_margin_c_) return shutdown_c_;
    const auto margin = ask<NvmlMargin>("nvmlDeviceGetMarginTemperature", card_);
    if (!margin) return std::nullopt;
    return *celsius + margin->celsius - static_cast<double>(*shutdown_margin_c_);
  }

  void add_glance(SensorReading& reading) {
    reading.at = monotonic_seconds();
    Telemetry& now = reading.telemetry;
    now.sm_clock_mhz = ask("nvmlDeviceGetClockInfo", card_, kSmClock);
    now.memory_clock_mhz = ask("nvmlDeviceGetClockInfo", card_, kMemoryClock);
    now.temperature_c = ask("nvmlDeviceGetTemperature", card_, kDieSensor);
    now.memory_temperature_c = ask_sensor(card_, kMemoryTemperatureField);
    now.shutdown_temperature_c = shutdown_beside(now.temperature_c);
    now.power_w = watts(ask("nvmlDeviceGetPowerUsage", card_));
    now.pcie_generation = ask("nvmlDeviceGetCurrPcieLinkGeneration", card_);
    now.pcie_width = ask("nvmlDeviceGetCurrPcieLinkWidth", card_);
    if (own_ != card_) return;
    reading.instant_power_w = watts(ask_sensor(card_, kInstantPowerField));
    if (!reading.instant_power_w) reading.instant_power_w = now.power_w;
  }

  void add_surroundings(Telemetry& now) const {
    constexpr unsigned kBattery = 1, kPassedThrough = 1, kGuestOfVgpu = 2;
    if (const auto source = ask("nvmlDeviceGetPowerSource", card_))
      now.on_battery = source == kBattery;
    if (const auto mode = ask("nvmlDeviceGetVirtualizationMode", card_))
      now.virtualized = mode == kPassedThrough || mode == kGuestOfVgpu;
    now.slot_width = slot_width_;
    // The library gives the card's own, whatever its slot has.
    now.pcie_max_width = ask("nvmlDeviceGetMaxPcieLinkWidth", card_);
    if (slot_width_) now.pcie_max_width = std::min(now.pcie_max_width, slot_width_);
  }

  void* card_;
  void* own_;  // the card or its slice; null if the slice is unknown
  std::optional<unsigned> instance_;
  std::optional<void*> events_;
  std::optional<unsigned> shutdown_c_;
  std::optional<std::int64_t> shutdown_margin_c_;
  std::optional<std::uint64_t> slot_width_;
  std::optional<std::string> pci_id_;
  std::optional<std::string> serial_;
  std::optional<std::string> vbios_;
  std::optional<std::string> driver_ = ask_text("nvmlSystemGetDriverVersion");
  std::optional<std::uint64_t> errors_when_asked_;
  Telemetry record_;
  bool inforom_asked_ = false;
  Stopwatch since_opening_;
  std::map<std::uint64_t, Stopwatch> since_set_;  // by throttle bit
};

}  // namespace

std::unique_ptr<Sensors> open_nvml(const std::optional<std::string>& uuid,
                                   const std::optional<std::string>& pci) {
  if (!start_nvml()) return nullptr;
  std::optional<void*> device;
  if (uuid && uuid->starts_with("GPU-")) {
    // CUDA and OpenCL give a slice's UUID without saying that it is one.
    for (const std::string& spelled : {*uuid, "MIG-" + uuid->substr(4)}) {
      if (!device) device = ask<void*>("nvmlDeviceGetHandleByUUID", spelled.c_str());
    }
  }
  if (!device && pci) device = ask<void*>("nvmlDeviceGetHandleByPciBusId_v2", pci->c_str());
  return device ? std::make_unique<NvmlSensors>(*device) : nullptr;
}

std::vector<OpenCard> open_nvml_cards(UnreadCards& unread) {
  constexpr int kNoPermission = 4;
  try {
    if (!start_nvml()) {
      for (const std::string& address : addresses_on_the_bus())
        unread.out_of_reach.push_back("the card at " + address + " needs " +
                                      platform::kNvmlLibrary);
      return {};
    }
  } catch (const EnvironmentError&) {
    if (!addresses_on_the_bus().empty()) throw;
    return {};  // the library is installed on hosts without a card too
  }
  unsigned count = 0;
  if (const int status = nvml::status_of("nvmlDeviceGetCount_v2", &count); status != 0)
    throw EnvironmentError("counting NVIDIA's cards gave " + error_in_words(status));
  std::vector<OpenCard> cards;
  for (unsigned index = 0; index < count; ++index) {
    void* card = nullptr;
    NvmlPci pci{};
    int status = nvml::status_of("nvmlDeviceGetHandleByIndex_v2", index, &card);
    if (status == 0) status = nvml::status_of("nvmlDeviceGetPciInfo_v3", card, &pci);
    const std::string which =
        status == 0 ? "the card at " + bus_id_of(pci) : fmt::format("card {} of nvidia-smi", index);
    if (status == 0) status = error_of_reading(card);
    if (status == kNoPermission) {
      unread.out_of_reach.push_back(which + " is another job's");
    } else if (status != 0) {
      unread.silent.push_back(which + " does not answer: NVML gives " + error_in_words(status));
    }
    if (status != 0) continue;
    unsigned ecc = 0, after_reset = 0;
    const bool knows_ecc = nvml::call("nvmlDeviceGetEccMode", card, &ecc, &after_reset);
    cards.push_back({{.name = ask_text("nvmlDeviceGetName", card).value_or("an NVIDIA card"),
                      .uuid = ask_text("nvmlDeviceGetUUID", card),
                      .pci = bus_id_of(pci),
                      .ecc = knows_ecc ? std::optional(ecc != 0) : std::nullopt,
                      .is_nvidia = true},
                     std::make_unique<NvmlSensors>(card)});
  }
  return cards;
}

}  // namespace twinbench
