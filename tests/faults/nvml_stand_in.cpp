// A stand-in for libnvidia-ml.so.1, for the cards of card_disguise.cpp. They are healthy, but for
// what TWINBENCH_NVML says of the first, such as "temperature=91 width=8". "crash=NAME" and
// "hang=NAME" strike in a function, at its call number "after", and "bare=1" supports next to
// nothing. "mig=1" makes it a slice; "mig=2" a card in MIG mode that is taken for a whole one.
// "field173=5" gives one of nvmlDeviceGetFieldValues. Layouts are spelled as in nvml.h.

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <sstream>
#include <string>

namespace {

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;
constexpr int kTimeout = 10;
constexpr int kVersionMismatch = 25;

struct Card {
  bool is_slice = false;
};
std::array<Card, 2> cards;
Card slice{true};
const Card* watched = nullptr;

struct Process {
  unsigned pid;
  std::uint64_t memory;
  unsigned gpu_instance, compute_instance;
};

struct Field {
  std::uint32_t id, scope;
  std::int64_t timestamp, latency;
  int type, status;
  std::uint64_t value;
};

struct Event {
  const Card* device;
  std::uint64_t type, data;
  unsigned gpu_instance, compute_instance;
};

struct SramErrors {
  unsigned version;
  unsigned long long aggregate_parity, aggregate_sec_ded, aggregate_corrected;
  unsigned long long volatile_parity, volatile_sec_ded, volatile_corrected;
  unsigned long long l2, sm, pcie, mcu, other;
  unsigned threshold_exceeded;
};

struct PciInfo {
  std::array<char, 16> legacy_id;
  unsigned domain, bus, device, device_id, subsystem_id;
  std::array<char, 32> id;
};

std::string setting(const std::string& key) {
  const char* settings = std::getenv("TWINBENCH_NVML");
  std::istringstream words(settings == nullptr ? "" : settings);
  for (std::string word; words >> word;) {
    if (word.starts_with(key + '=')) return word.substr(key.size() + 1);
  }
  return "";
}

std::uint64_t number(const Card* card, const std::string& key, std::uint64_t healthy = 0) {
  return card == &cards[1] || setting(key).empty() ? healthy : std::stoull(setting(key));
}

// How often the function has been called before.
std::uint64_t enter(const std::string& function) {
  static std::map<std::string, std::uint64_t> calls;
  static std::mutex mutex;  // `health` reads all cards at once
  std::unique_lock lock(mutex);
  const std::uint64_t before = calls[function]++;
  lock.unlock();
  if (before < number(nullptr, "after")) return before;
  if (setting("crash") == function) {
    std::signal(SIGSEGV, SIG_DFL);
    std::raise(SIGSEGV);
  }
  while (setting("hang") == function) ::sleep(1);
  return before;
}

// A slice has no sensors of its own.
template <typename Value>
int give(const Card* card, Value* to, std::uint64_t value) {
  if (card->is_slice || number(card, "bare") != 0) return kNotSupported;
  *to = static_cast<Value>(value);
  return 0;
}

int give_text(const Card* card, char* to, unsigned size, const char* text) {
  if (card->is_slice || number(card, "bare") != 0) return kNotSupported;
  std::snprintf(to, size, "%s", text);
  return 0;
}

int give_processes(unsigned* count, Process* list, std::uint64_t wanted) {
  *count = wanted;
  for (unsigned at = 0; at < wanted; ++at) list[at] = {100 + at, 0, 0, 0};
  return 0;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's
extern "C" {

#define FIGURE(function, key, healthy)                 \
  int function(const Card* card, unsigned* to) {       \
    enter(#function);                                  \
    return give(card, to, number(card, key, healthy)); \
  }
FIGURE(nvmlDeviceGetPowerUsage, "mean_milliwatts", 250'000)
FIGURE(nvmlDeviceGetEnforcedPowerLimit, "limit_milliwatts", 600'000)
FIGURE(nvmlDeviceGetPowerManagementDefaultLimit, "default_milliwatts", 700'000)
FIGURE(nvmlDeviceGetCurrPcieLinkGeneration, "generation", 5)
FIGURE(nvmlDeviceGetCurrPcieLinkWidth, "width", 16)
FIGURE(nvmlDeviceGetMaxPcieLinkGeneration, "max_generation", 5)
FIGURE(nvmlDeviceGetMaxPcieLinkWidth, "max_width", 16)
FIGURE(nvmlDeviceGetPcieReplayCounter, "replays", 0)
FIGURE(nvmlDeviceGetPowerSource, "power_source", 0)
FIGURE(nvmlDeviceGetVirtualizationMode, "virtualization", 0)

int nvmlDeviceGetCount_v2(unsigned* to) {
  *to = number(nullptr, "cards", cards.size());
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Card** to) {
  *to = &cards.at(index);
  return static_cast<int>(number(*to, "handle_error"));
}

int nvmlDeviceGetPciInfo_v3(const Card* card, PciInfo* to) {
  *to = {{}, 0xabcd, card == &cards[1] ? 1U : 0U, 0, 0x233010de, 0, {}};
  return 0;
}

int nvmlDeviceGetName(const Card* card, char* to, unsigned size) {
  return give_text(card, to, size, "NVIDIA H100 80GB HBM3");
}

int nvmlDeviceGetUUID(const Card* card, char* to, unsigned size) {
  std::snprintf(to, size, "GPU-5a5a5a5a-5a5a-5a5a-5a5a-5a5a5a5a5a0%d", card == &cards[1] ? 1 : 0);
  return 0;
}

int nvmlDeviceGetEccMode(const Card* card, unsigned* now, unsigned* pending) {
  *pending = 1;
  return give(card, now, 1);
}

int nvmlDeviceGetSramEccErrorStatus(const Card* card, SramErrors* to) {
  if (to->version != (sizeof *to | 1U << 24)) return kVersionMismatch;
  to->aggregate_sec_ded = number(card, "sram");
  return give(card, &to->threshold_exceeded, number(card, "sram_exceeded"));
}

int nvmlDeviceGetRepairStatus(const Card* card, unsigned* version_channel_cluster) {
  if (version_channel_cluster[0] != (12 | 1U << 24)) return kVersionMismatch;
  version_channel_cluster[1] = number(card, "channel_repair");
  return give(card, &version_channel_cluster[2], number(card, "cluster_repair"));
}

int nvmlDeviceValidateInforom(const Card* card) {
  return static_cast<int>(number(card, "inforom", number(card, "bare") != 0 ? kNotSupported : 0));
}

// It begins to slow down at 87 degrees.
int nvmlDeviceGetMarginTemperature(const Card* card, int* version_margin) {
  if (version_margin[0] != (8 | 1 << 24)) return kVersionMismatch;
  return give(card, &version_margin[1], 87 - number(card, "temperature", 60));
}

// With "nvlinks", both cards have that many.
int nvmlDeviceGetNvLinkState(const Card* card, unsigned link, unsigned* to) {
  if (link >= number(nullptr, "nvlinks")) return kNotSupported;
  const std::uint64_t down = std::max(number(card, "nvlinks_down"), number(nullptr, "all_down"));
  return give(card, to, link < down ? 0 : 1);
}

int nvmlInit_v2() {
  enter(__func__);
  return static_cast<int>(number(nullptr, "init_error"));
}

int nvmlSystemGetDriverVersion(char* to, unsigned size) {
  return give_text(&cards[1], to, size, "580.1");
}

int nvmlDeviceGetHandleByUUID(const char* uuid, Card** to) {
  Card* card = &cards.at(std::string(uuid).back() - '0');
  const bool is_slice = number(card, "mig") == 1;
  if (std::strncmp(uuid, is_slice ? "MIG-" : "GPU-", 4) != 0) return kNotFound;
  *to = is_slice ? &slice : card;
  return 0;
}

int nvmlDeviceIsMigDeviceHandle(const Card* card, unsigned* to) {
  *to = card->is_slice ? 1 : 0;
  return 0;
}

int nvmlDeviceGetDeviceHandleFromMigDeviceHandle(const Card* /*slice*/, Card** to) {
  *to = cards.data();
  return 0;
}

int nvmlDeviceGetGpuInstanceId(const Card* /*slice*/, unsigned* to) {
  *to = 1;
  return 0;
}

int nvmlDeviceGetMigMode(const Card* card, unsigned* now, unsigned* pending) {
  *pending = 0;
  return give(card, now, number(card, "mig") > 0 ? 1 : 0);
}

int nvmlDeviceGetSerial(const Card* card, char* to, unsigned size) {
  return give_text(card, to, size, "1650000000001");
}

int nvmlDeviceGetVbiosVersion(const Card* card, char* to, unsigned size) {
  return give_text(card, to, size, "96.00.01");
}

int nvmlDeviceGetClockInfo(const Card* card, int clock, unsigned* to) {
  return give(card, to, clock == 1 ? 1900 : 2600);
}

int nvmlDeviceGetMaxClockInfo(const Card* card, int /*clock*/, unsigned* to) {
  return give(card, to, 1980);
}

int nvmlDeviceGetTemperature(const Card* card, int /*sensor*/, unsigned* to) {
  if (const auto error = number(card, "temperature_error")) return static_cast<int>(error);
  const bool warmed_up = enter(__func__) >= number(card, "after");
  return give(card, to, warmed_up ? number(card, "temperature", 60) : 60);
}

int nvmlDeviceGetTemperatureThreshold(const Card* card, int threshold, unsigned* to) {
  if (number(card, "no_threshold") != 0) return kNotSupported;
  return give(card, to, threshold == 0 ? 95 : 88);
}

int nvmlDeviceGetCurrentClocksThrottleReasons(const Card* card, std::uint64_t* to) {
  const bool has_passed =
      card != &cards[1] && enter(__func__) >= number(card, "throttled_calls", ~0U);
  return give(card, to, has_passed ? 0 : number(card, "throttle"));
}

int nvmlDeviceGetFieldValues(const Card* card, int count, Field* fields) {
  for (Field* field = fields; field != fields + count; ++field) {
    // Each is an unsigned int, but for the signed margin of the shutdown.
    static const std::map<unsigned, std::uint32_t> kHealthy = {
        {29, 0},  {30, 0},  {31, 0},  {82, 70},       {161, 0},  {162, 0},
        {163, 0}, {173, 0}, {180, 0}, {186, 300'000}, {193, -8}, {230, 0}};
    const auto healthy = kHealthy.find(field->id);
    field->type = field->id == 193 ? 5 : 1;
    field->status = kNotSupported;
    if (healthy == kHealthy.end()) continue;
    const std::string key = "field" + std::to_string(field->id);
    field->status =
        give(card, &field->value, field->scope > 0 ? 0 : number(card, key, healthy->second));
  }
  return 0;
}

// "corrected" and "uncorrected" are what each reading adds to "old_errors".
int nvmlDeviceGetTotalEccErrors(const Card* card, int kind, int counter, std::uint64_t* to) {
  if (counter == 1)
    return give(card, to, number(card, kind == 0 ? "lifetime_corrected" : "lifetime_uncorrected"));
  const char* key = kind == 0 ? "corrected" : "uncorrected";
  return give(card, to, number(card, "old_errors") + enter(key) * number(card, key));
}

int nvmlDeviceGetRemappedRows(const Card* card, unsigned* correctable, unsigned* uncorrectable,
                              unsigned* pending, unsigned* failed) {
  *correctable = *uncorrectable = number(card, "rows_of_each_kind");
  *pending = number(card, "remap_pending");
  return give(card, failed, number(card, "remap_failed"));
}

int nvmlDeviceGetMemoryInfo(const Card* card, std::uint64_t* total_free_used) {
  total_free_used[1] = number(card, "free_mib", 1024) << 20;
  return 0;
}

// The first of each list is the worker.
int nvmlDeviceGetComputeRunningProcesses_v3(const Card* card, unsigned* count, Process* list) {
  return give_processes(count, list, number(card, "computing", 1));
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(const Card* card, unsigned* count, Process* list) {
  return give_processes(count, list, number(card, "drawing"));
}

int nvmlEventSetCreate(void** to) {
  *to = static_cast<void*>(&watched);
  return 0;
}

int nvmlDeviceRegisterEvents(const Card* card, std::uint64_t types, void* /*set*/) {
  if (types != 8 || card->is_slice || number(card, "bare") != 0) return kNotSupported;
  watched = card;
  return 0;
}

// The event comes after the first reading, so during the first case.
int nvmlEventSetWait_v2(void* /*set*/, Event* to, unsigned /*milliseconds*/) {
  if (enter(__func__) != 1 || number(watched, "xid") == 0) return kTimeout;
  *to = {watched, 8, number(watched, "xid"),
         static_cast<unsigned>(number(watched, "xid_instance", ~0U)), ~0U};
  return 0;
}
}
// NOLINTEND(readability-identifier-naming)
