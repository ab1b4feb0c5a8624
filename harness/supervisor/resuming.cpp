#include "harness/supervisor/resuming.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "build_config.hpp"
#include "harness/supervisor/context.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/input_files.hpp"
#include "platform/lifetimes.hpp"
#include "results/compare/halts.hpp"
#include "results/json/json.hpp"
#include "results/json/load.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

struct Folder {
  std::vector<StoredResult> summaries;
  std::vector<std::string> refusals;  // each starts with its file
};

Folder read_folder(const std::filesystem::path& folder) {
  Folder found;
  for (const auto& path : platform::find_files({folder.string()}, ".json", found.refusals)) {
    for (RunResult& run : load_results({path.string()}, found.refusals))
      found.summaries.push_back({std::filesystem::absolute(path), std::move(run)});
  }
  return found;
}

// A card whose file is damaged must not drop out unnoticed.
std::vector<StoredResult> read_whole(const Folder& folder, const std::string& run_id) {
  for (const std::string& refusal : folder.refusals) {
    if (refusal.find(run_id) != std::string::npos) throw InputError(refusal);
  }
  std::vector<StoredResult> files;
  std::vector<RunResult> runs;
  std::set<std::string> devices;
  for (const auto& [path, summary] : folder.summaries) {
    if (summary.run_id != run_id) continue;
    if (!devices.insert(summary.device.id).second)
      throw InputError(fmt::format("{}: is a second file of {} in one run; move the older away",
                                   path.string(), summary.device.id));
    files.push_back({path});
    runs.push_back(parse_result(platform::read_text(path, kMaxResultBytes)));
  }
  settle_halts(runs);
  for (std::size_t at = 0; at < runs.size(); ++at) files[at].result = std::move(runs[at]);
  return files;
}

void require_resumable(const StoredResult& stored) {
  const RunResult& run = stored.result;
  const auto refuse = [&](const std::string& why) {
    throw InputError(stored.path.string() + ": " + why);
  };
  if (run.finished) return;
  if (!run.bookmark || run.version != kVersion)
    refuse(fmt::format("only twinbench {} could go on from it; start anew", run.version));
  if (run.mode == "split") refuse("a run with --split cannot be resumed; start anew");
  if (run.bookmark->halt == Halt::going)
    refuse("its run is still going, and was last heard of at " + run.bookmark->written);
}

}  // namespace

EarlierCommand find_earlier(const std::filesystem::path& folder, const std::string& subcommand,
                            const std::string& host) {
  const Folder found = read_folder(folder);
  const auto is_wanted = [&](const RunResult& run) {
    const bool is_here =
        !host.empty() ? run.device.host == host
                      : run.device.host == default_host_name() ||
                            (run.bookmark && run.bookmark->machine == platform::machine_name());
    return is_here && run.command.size() > 1 && run.command[1] == subcommand;
  };
  const auto rank = [](const RunResult& run) {
    return std::tuple(!run.finished, run.started, run.mode == "soak");
  };
  const auto latest_where = [&](const auto& holds) {
    const RunResult* latest = nullptr;
    for (const auto& [path, run] : found.summaries) {
      if (holds(run) && (latest == nullptr || rank(*latest) < rank(run))) latest = &run;
    }
    return latest;
  };
  const RunResult* latest = latest_where(is_wanted);
  if (latest == nullptr) {
    throw InputError(fmt::format("{}: holds no result of `twinbench {}` on the host {}{}",
                                 folder.string(), subcommand,
                                 host.empty() ? default_host_name() : host,
                                 found.summaries.empty() ? "" : "; see its command, and --host"));
  }
  EarlierCommand earlier{latest->command, latest->device.host};
  (latest->mode == "soak" ? earlier.soak : earlier.run) = read_whole(found, latest->run_id);
  const RunResult* before = latest_where([&](const RunResult& run) {
    return run.command == latest->command && run.device.host == latest->device.host &&
           run.finished && run.mode != "soak" && run.started <= latest->started;
  });
  if (earlier.run.empty() && before != nullptr) earlier.run = read_whole(found, before->run_id);
  for (const auto* files : {&earlier.run, &earlier.soak})
    std::ranges::for_each(*files, require_resumable);
  std::error_code gone;
  if (latest->bookmark) std::filesystem::current_path(latest->bookmark->folder, gone);
  return earlier;
}

const ChosenDevice* find_again(const RunResult& stored, const std::vector<ChosenDevice>& devices) {
  const DeviceRecord& was = stored.device;
  const auto found = std::ranges::find_if(devices, [&](const ChosenDevice& chosen) {
    const DeviceRecord& is = chosen.device.record;
    // Its id may have shifted, where a card before it is gone.
    return !chosen.excuse && is.backend == was.backend && is.name == was.name &&
           is.uuid == was.uuid && is.pci == was.pci && (is.uuid || is.pci || is.id == was.id);
  });
  if (found == devices.end()) return nullptr;
  if (!stored.finished && found->device.record.driver != was.driver) {
    throw InputError(fmt::format("{} had the driver {}, and now has {}; start anew", was.id,
                                 was.driver, found->device.record.driver));
  }
  return &*found;
}

platform::Handle claim_files(const std::vector<StoredResult>& files) {
  if (files.empty()) return nullptr;
  platform::Handle lock = platform::lock_folder(files.front().path.parent_path());
  for (const auto& [path, read] : files) {
    if (!read.bookmark) continue;
    const auto now = parse_result(platform::read_text(path, kMaxResultBytes)).bookmark;
    if (!now || now->process != read.bookmark->process)
      throw InputError(path.string() + ": another twinbench has just resumed its run");
  }
  return lock;
}

Bookmark own_bookmark() {
  std::error_code gone;
  return {.machine = platform::machine_name(),
          .boot = platform::boot_name(),
          .process = platform::process_name(),
          .folder = std::filesystem::current_path(gone).string()};
}

void take_up(RunResult& stored) {
  const Bookmark own = own_bookmark();
  Bookmark from = *std::exchange(stored.bookmark, own);
  // A container has a new name each time, but its card has not moved.
  if (from.halt == Halt::cut_off && stored.device.uuid && from.boot != own.boot)
    from.halt = Halt::restart;
  stored.bookmark->soak_s = from.soak_s;
  stored.bookmark->round = from.round;
  stored.verdict = RunVerdict::incomplete;
  from.process = from.folder = "";
  if (!from.running.empty()) stored.resumptions.push_back({from, utc_now(), stored.telemetry});
}

}  // namespace twinbench
