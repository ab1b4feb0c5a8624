#pragma once

#include <algorithm>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/protocol.hpp"
#include "results/judge/verdict.hpp"

namespace twinbench {

struct StoredResult {
  std::filesystem::path path;
  RunResult result;
};

// The command line of `twinbench run`, parsed.
struct RunOptions {
  Selection selection;
  std::vector<std::string> devices;  // --device
  std::uint64_t expected_gpus = 0;
  std::optional<std::filesystem::path> out;
  std::string host;
  Effort effort;
  double timeout_seconds = 60;
  bool together = false;
  bool split = false;
  bool across_hosts = false;
  std::optional<double> soak_seconds;
  bool answer_only = false;  // one device, one untimed iteration, and no ceilings
  std::vector<std::string> command;
  std::vector<StoredResult> resumed;  // the files of the run that this one goes on with

  // Of silence, after which a worker that measures is hung.
  double patience_seconds() const { return std::max(timeout_seconds, 2 * effort.slice_seconds); }
};

}  // namespace twinbench
