#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/check/lab/benches.hpp"
#include "harness/check/lab/watched_run.hpp"
#include "harness/check/watch/store.hpp"
#include "platform/files.hpp"
#include "results/inquiry/replay/replay.hpp"

namespace twinbench::watch {

// The hidden command that makes twinbench a player.
inline constexpr const char* kPlayerCommand = "player";
int serve_as_player();

struct ReplayOptions {
  std::vector<std::string> selectors;
  std::string host;
  double timeout_seconds = 0;
  std::vector<std::string> patterns;
};

// Takes captures and repeats them on this machine's devices, and says so on standard error.
// Its work throws RunStopped on Ctrl-C.
class LocalReplayLab : public ReplayLab {
 public:
  LocalReplayLab(ReplayOptions options, Replay& replay);

  // Runs the replay's command once, on the first bench of the backend that it uses.
  void capture_program(const std::filesystem::path& input);
  // Its blobs are in store(). Throws EnvironmentError if that is full.
  void add(const ReplayedCapture& replayed);
  // Gives the replay those of its captures' backends. Throws EnvironmentError if one has none.
  void choose_benches();
  std::vector<Repeats> repeat(const std::map<std::string, std::vector<Errand>>& errands,
                              std::uint32_t round) override;

  Store& store() { return store_; }
  const DeviceRecord& device_of(const std::string& id) const;

 private:
  const Stage& stage_of(const std::string& id) const;
  WatchedRun watch(const Stage& stage, platform::Command command, Plan plan,
                   const Progress& progress);
  WatchedRun run_program(const std::filesystem::path& input);
  std::vector<ChosenLaunch> step_through(const Stage& stage, const Blob& graph);
  std::vector<Repeats> play(const Stage& stage, std::vector<Errand> errands, std::uint32_t round,
                            const Progress& progress);

  ReplayOptions options_;
  Replay& replay_;
  platform::ScratchFolder scratch_;
  std::uint64_t room_;
  platform::MemoryFile file_;
  Store store_;
  std::vector<Stage> stages_;
  std::vector<Blob> captures_;  // the replay's, as JSON
};

}  // namespace twinbench::watch
