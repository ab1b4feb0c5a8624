#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backends/device.hpp"
#include "workloads/job.hpp"

// What a workload is to the harness: options, and the cases that they describe. Each case binds to
// a device as a Job (job.hpp). docs/architecture.md builds a whole one.
namespace twinbench {

// A limit of the device itself, which may bound a case and which a probe may measure.
enum class Ceiling {
  none,
  memory,         // bytes written or read
  integer_issue,  // 32-bit integer instructions that the work cannot do without
  read_and_copy,  // bytes read from files and copied to the device
  upload,         // bytes from pinned memory
  download,       // bytes to pinned memory
  launch_latency,
};

// The peers that a case's device is opened with.
enum class Company { none, each_peer, all_peers };

struct CaseInfo {
  std::string name;
  int revision = 1;
  std::string unit;  // "B/s", "orders/s" or "combinations/s"
  // A case above the base of a ladder names the one below it. It runs only if that one's time,
  // multiplied by `growth`, is a few seconds at most.
  std::string below;
  double growth = 1;
  bool wall_clock = false;  // timed as all of Job::run, because it reads files or copies
  bool shareable = true;    // --split may deal it among devices
  bool answers = true;      // false if --answer leaves it out, for a case that gives the same
  Ceiling ceiling = Ceiling::none;
  double soak_weight = 1;   // its share of a soak's time, beside the other cases'
  bool fills_gaps = false;  // a hot load in little memory, which a soak runs while the host is busy
  bool follows_pause = false;  // a soak runs it as soon as the device has cooled
  // Its job is bound before a run's other cases and lives through them, to be measured again.
  bool stays_bound = false;
  // With any, its answer counts the wrong words of each pair, under pair_key().
  Company company = Company::none;
  bool spans_hosts = false;          // it takes a Gathering, and then needs no peer
  Ceiling measures = Ceiling::none;  // set in probes alone
  // Names the programs that are worth building at the start, all at once.
  void (*expect_programs)(Device&) = nullptr;
  std::string input_path;  // the user's file or folder; empty for generated input
};

// The device is number 0, and its peers follow.
inline std::string pair_key(std::size_t from, std::size_t to) {
  return std::to_string(from) + " to " + std::to_string(to);
}

// What to compute, apart from any device. Cheap to make: heavy work waits for `bind`.
class Case {
 public:
  explicit Case(CaseInfo info) : info_(std::move(info)) {}
  virtual ~Case() = default;
  const CaseInfo& info() const { return info_; }

  // Does now what `bind` would do without the device, such as reading files, so that a driver can
  // start meanwhile. Any thread may call it, but never during a `bind`. Long work calls
  // `checkpoint`, which is Launcher's.
  virtual void read_input(const std::function<void()>& /*checkpoint*/) const {}
  // Builds kernels, allocates and loads the input. Throws Skip if the device cannot take the case.
  // The case, the device and the launcher outlive the job.
  virtual std::unique_ptr<Job> bind(Device& device, Launcher& launcher) const = 0;
  // The answer, from the parts of passes that cover the job once, in the order of their ranges.
  // It needs no device, and takes the parts of failed passes too. Parts that hold only counts need
  // no more than this one, which adds them up key by key.
  virtual Json merge(const std::vector<Json>& parts) const {
    Json answer = Json::object();
    for (const Json& part : parts) {
      for (const auto& [key, count] : part.items()) {
        answer[key] = answer.value(key, std::uint64_t{0}) + count.get<std::uint64_t>();
      }
    }
    return answer;
  }
  // Lines for the terminal that give the answer to the user's own input; none for generated input.
  virtual std::vector<std::string> describe(const CaseResult& /*result*/) const { return {}; }
  // What to name if two devices read different input.
  virtual std::string changed_path() const { return info_.input_path; }

 private:
  CaseInfo info_;
};

// A case whose parts are counts. `bind` is what Case::bind describes.
template <typename Bind>
std::unique_ptr<Case> make_case(CaseInfo info, Bind bind) {
  struct Counted final : Case {
    Counted(CaseInfo info, Bind make) : Case(std::move(info)), make_job(std::move(make)) {}
    std::unique_ptr<Job> bind(Device& device, Launcher& launcher) const override {
      return make_job(device, launcher);
    }
    Bind make_job;
  };
  return std::make_unique<Counted>(std::move(info), std::move(bind));
}

using Cases = std::vector<std::unique_ptr<Case>>;

struct OptionSpec {
  std::string flag;        // "--cities"; workloads that declare the same flag share it
  std::string value_name;  // "N"
  std::string help;
  bool selects = true;  // giving it asks for this workload; false if it only says how to read input
};

// What one case may take of a card under Request::quick. A driver takes up to 600 MiB itself.
inline constexpr std::uint64_t kMostQuickBytes = 384 << 20;

// Other hosts that a case works with.
struct Gathering {
  Ranks ranks;
  std::string invitation;  // a file in their shared folder, which the one with rank 0 writes
  double patience_seconds = 0;

  friend bool operator==(const Gathering&, const Gathering&) = default;
};

struct Request {
  std::map<std::string, std::string> options;  // the workload's flags that were given
  std::uint64_t seed = 1;
  std::filesystem::path scratch;  // for generated files; shared by a run's workers, then removed
  bool soak = false;
  bool quick = false;  // for a node in service: under 1 GiB of the device, and no large library
  std::optional<Gathering> gathering;

  std::optional<std::string> option(const std::string& flag) const {
    const auto found = options.find(flag);
    return found == options.end() ? std::nullopt : std::optional(found->second);
  }
};

struct Workload {
  std::string name;
  std::vector<OptionSpec> options;
  // The cases that the options describe or, with none, the base cases and their ladders. Throws
  // InputError. The supervisor and each worker call it, and must get the same list.
  Cases (*plan)(const Request& request);
};

// All of them, in the order in which they run.
const std::vector<Workload>& workloads();
// Its cases run after the others, and their best rates are the ceilings. Users cannot name it.
const Workload& probe_workload();

}  // namespace twinbench
