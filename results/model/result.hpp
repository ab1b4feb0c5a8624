#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "platform/telemetry.hpp"
#include "results/model/case_telemetry.hpp"
#include "results/model/kinds.hpp"
#include "results/model/term.hpp"

// What a result file holds: the facts of one device's run. Member names are the JSON keys, which
// json/json.hpp lists. What a file does not say keeps its default.
namespace twinbench {

using Json = nlohmann::json;

inline constexpr int kResultFormat = 1;
// Of a result that holds a reading of the sensors, and no case.
inline constexpr const char* kHealthMode = "health";
// Of a result that holds what `replay` found against a device, which no pass is written for.
inline constexpr const char* kReplayMode = "replay";
// Of a case's details: how long a CPU device's threads waited for cores in a typical sample.
inline constexpr const char* kStarvedKey = "starved_seconds";
// Of a case's details: whose code did the work, then its version, as in "cuBLASLt 13.0.2".
inline constexpr const char* kImplementationKey = "implementation";
// Of a case's details: the classes of instruction that it checked on every multiprocessor.
inline constexpr const char* kClassesKey = "instruction_classes";
// Of a case's details: the longest time for which its memory kept what was written.
inline constexpr const char* kHeldKey = "held_seconds";
// Of a case's details: false if its work on this device is too light for a soak's background.
inline constexpr const char* kHeatsKey = "heats";
// Of a case's details: there if nothing showed that the memory which it tested was the card's own.
inline constexpr const char* kMayHaveSpilledKey = "may_have_spilled";

struct DeviceRecord {
  std::string id;  // "cuda:0"
  std::string host;
  std::string backend;  // "cuda" or "opencl"
  std::string type;     // "gpu", "cpu" or "accelerator"
  std::string name;
  std::optional<std::string> uuid;  // as nvidia-smi spells it, in both views of a card
  std::optional<std::string> pci;
  std::optional<std::string> pci_id;  // "10de:2330"
  std::string driver;
  std::string platform;
  std::string toolkit;
  std::string hardware;  // equal in the views of one piece of hardware on a host
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::uint64_t compute_units = 0;
  std::uint64_t max_group_size = 0;
  std::uint64_t clock_mhz = 0;
  bool fp64 = false;
  std::optional<bool> watchdog;  // null where the driver does not say
  std::optional<bool> ecc;
  std::optional<bool> shares_host_memory;
  std::optional<std::string> serial;
  std::optional<std::string> vbios;
  std::optional<double> peak_bytes_per_second;  // from the memory's clock and width
};

struct WrongValue {
  std::string where;  // "[12, 3, 55]" or "sum of costs"
  std::string expected;
  std::string actual;

  bool operator==(const WrongValue&) const = default;
};

struct Evidence {
  std::uint64_t checked = 0;
  std::uint64_t wrong = 0;
  std::vector<WrongValue> first_wrong;
  // The extent: indices of the first and last wrong element, where the output is an array.
  std::optional<std::uint64_t> first_index;
  std::optional<std::uint64_t> last_index;
  std::vector<std::uint64_t> flipped_bits;  // how often each bit was wrong, from bit 0
  std::vector<std::uint64_t> map;           // wrong values in each equal part of what was checked
  // The smallest range of the job's units, [begin, end), that still fails alone.
  std::optional<std::uint64_t> smallest_begin;
  std::optional<std::uint64_t> smallest_end;
};

// One instruction that went wrong. Numbers are their bits, in hexadecimal.
struct WrongInstruction {
  std::string instruction;  // as PTX spells it: "fma.rn.f32"
  std::vector<std::string> operands;
  std::string expected;
  std::string got;
  std::optional<std::uint64_t> lane;  // of its warp; null if all lanes are alike
};

using WorkloadOptions = std::map<std::string, std::string>;  // values by their flags

struct Finding {
  FindingKind kind = FindingKind::unknown;
  std::string message;    // what was seen
  std::string cause;      // what the evidence points at; may be empty, like the next two
  std::string next;       // what to try
  std::string reproduce;  // a shell command
  std::optional<Evidence> evidence;
  std::string unknown_kind;  // the file's spelling, where `kind` is unknown
  // Of an arithmetic finding: "the f32 multiply-add", and where, if the device can tell.
  std::vector<std::string> units;
  std::vector<std::uint64_t> multiprocessors;
  std::optional<WrongInstruction> wrong_instruction;  // its keys lie in the finding's own object
  WorkloadOptions options;  // that make the case repeat the very work that failed
  // Of a memory case. Where it wraps round, only `true_bytes` of what was tested are really there.
  std::optional<MemoryShape> shape;
  std::optional<std::uint64_t> true_bytes;

  std::string kind_name() const {
    return kind == FindingKind::unknown ? unknown_kind : to_string(kind);
  }
};

struct SoakInterval {
  double elapsed_s = 0;  // from the start of the soak to the end of the interval
  std::uint64_t iterations = 0;
  std::uint64_t failed_iterations = 0;
  std::optional<double> rate;  // null if an iteration failed
  std::optional<double> temperature_c;
  bool throttled = false;
};

struct Soak {
  double work = 0;  // bytes, orders or combinations, over the whole soak
  std::uint64_t wrong_values = 0;
  std::vector<SoakInterval> timeline;  // bounded: neighbours merge as the soak goes on
};

// How near a case comes to what the device can do at all.
struct Limit {
  Term ceiling;                // a key of RunResult::ceilings
  double share = 0;            // 1 is the ceiling itself
  bool fits_in_cache = false;  // so the share may exceed 1
};

// What is needed of a case's times, in seconds.
struct SampleSummary {
  std::size_t count = 0;
  double least = 0, lower_quartile = 0, median = 0, upper_quartile = 0, most = 0;
  double spread = 0;  // see relative_spread
};

// A fleet has hundreds of thousands, so each byte here counts.
struct CaseResult {
  std::string name;
  Term workload;
  int revision = 0;
  std::string input;  // a digest; empty if the case ended before it read its input
  CaseVerdict verdict = CaseVerdict::error;
  std::string reason;                         // why it was skipped, in words
  SkipCause skip_cause = SkipCause::unknown;  // what code decides by
  Json answer = Json::object();
  // Keys beside the answer, such as host_fields and max_ulp. They lie in the case's own object.
  Json details = Json::object();
  std::vector<double> seconds;                 // empty unless the case passed
  std::vector<double> cpu_seconds;             // the worker's processor time for each sample
  std::vector<std::size_t> throttled_samples;  // indices into `seconds`
  double work = 0;                             // of one iteration
  std::optional<double> rate;                  // work over the median; null unless timed and passed
  Term unit;
  Term timer;                 // "device", "host" (device events were not credible) or "wall"
  bool launch_bound = false;  // too short to show more than launch latency
  double longest_launch_ms = 0;
  std::uint64_t iterations = 0;  // checked ones, the cold one included
  std::uint64_t failed_iterations = 0;
  std::uint64_t memory_tested_bytes = 0;
  std::vector<Finding> findings;  // a passing case may have some, such as "timer"
  CaseTelemetry telemetry;
  std::optional<Soak> soak;
  std::optional<Limit> limit;
  std::optional<double> mean_power_w;  // while it was timed; null if that was too short to tell

  // Not in files: a summary (json/summary.hpp) has these in place of `seconds` and `answer`. So
  // whatever may be given one reads the two through model/case_views.hpp.
  std::optional<SampleSummary> samples;
  std::shared_ptr<const Json> shared_answer;
};

// One case, from the file's device to one peer. Members named as in CaseResult mean the same.
struct Pair {
  std::string name;
  std::string to;        // the peer's id
  std::string hardware;  // the peer's
  Route route = Route::unknown;
  std::string distance;  // what else must be equal for speeds to compare, as in "one switch"
  std::vector<Obstacle> obstacles;
  CaseVerdict verdict = CaseVerdict::error;
  std::string reason;
  SkipCause skip_cause = SkipCause::unknown;
  double work = 0;
  std::optional<double> rate, best_rate;  // in bytes a second
  std::uint64_t iterations = 0;
  std::vector<Finding> findings;
};

// A sum over the cards of two hosts, as one of them saw it. Members named as in Pair mean the same.
struct HostPair {
  std::string job;
  std::string from, to;  // hosts; `to` is empty for the sum over all of the job's
  CaseVerdict verdict = CaseVerdict::error;
  bool is_silent = false;  // `to` never joined, or stopped answering
  std::string reason;      // why it failed or was skipped
  std::uint64_t cards = 0;
  std::optional<double> rate, best_rate;  // of each card, were they a ring
};

// What a run's verdict rests on. A member is null where it is unknown.
struct Coverage {
  std::optional<double> memory_verified_bytes;  // over all checked iterations, like the next
  std::optional<double> operations_checked;
  std::optional<std::uint64_t> multiprocessors_seen;  // of device.compute_units
  // From the first case to the last, without a soak's steps and pauses, like the next.
  std::optional<double> busy_share;
  std::optional<double> mean_power_w;
  std::vector<Term> instruction_classes;  // that were checked on every multiprocessor
};

// A soak's phase of sharp steps between idle and full load.
struct LoadSteps {
  double begin_s = 0;  // from the start of the soak
  double end_s = 0;
  std::uint64_t count = 0;
};

// A time of a soak in which the device was left idle, to cool.
struct Pause {
  double begin_s = 0;
  double end_s = 0;
};

// Where a run stood when its file was last written.
struct Bookmark {
  Halt halt = Halt::going;
  std::string written;
  std::string running;  // a case; empty while the device waits for its turn
  Phase phase = Phase::load;
  std::optional<double> power_w;
  double soak_s = 0;  // whose results are in the file
  std::uint64_t round = 0;
  std::string machine, boot, process;  // see platform/lifetimes.hpp
  std::string folder;                  // in which its command was given
};

// A halt that --resume ended.
struct Resumption {
  Bookmark from;
  std::string resumed;
  std::optional<Telemetry> telemetry;  // the last before it, since a restart resets the counts
};

struct RunResult {
  Json context = Json::object();  // Google Benchmark's, written as the top-level "context"
  int format = kResultFormat;
  RunVerdict verdict = RunVerdict::incomplete;
  std::string run_id;   // shared by the files of one `twinbench run`
  std::string started;  // "2026-01-31T12:00:00Z"
  std::optional<std::string> finished;
  std::string version;
  std::vector<std::string> command;
  std::uint64_t seed = 0;
  // "alone", "together", "soak", "split", "answer", "health" or "replay". Speeds compare within
  // one mode.
  std::string mode;
  DeviceRecord device;
  std::string timer;                       // "host" if any case fell back to it, else "device"
  double memory_tested_share = 0;          // of device.memory_bytes
  std::optional<Telemetry> telemetry;      // the last reading
  std::map<std::string, double> ceilings;  // measured in this run; keys end in their unit
  std::vector<CaseResult> cases;
  std::optional<std::vector<Pair>> pairs;  // null in files of releases without them
  // Those of its host, and in one file of each host also those of the hosts that it met.
  std::vector<HostPair> host_pairs;
  std::vector<std::string> gaps;     // why the whole run did not pass, though nothing failed
  std::vector<Finding> findings;     // of the device as a whole, such as a hang in teardown
  std::optional<Coverage> coverage;  // null in files of the first release
  std::optional<LoadSteps> load_steps;
  std::vector<Pause> pauses;
  std::optional<Bookmark> bookmark;  // until it has finished
  std::vector<Resumption> resumptions;
};

// Seconds since 1970, from "2026-01-31T12:00:00Z". It may have a fraction, and an offset such as
// "+01:00" in place of the Z.
std::optional<double> parse_timestamp(const std::string& text);

}  // namespace twinbench
