#pragma once

#include <optional>
#include <string>
#include <vector>

#include "results/judge/judgement.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace twinbench {

// Its callback sets `exit_code`.
void add_compare_command(CLI::App& app, int& exit_code);

// Reads the files, naming the unreadable ones on stderr and in `options`, and leaves the retired
// runs out of them and of the baseline.
std::vector<RunResult> load_stored(const std::vector<std::string>& paths,
                                   const std::vector<std::string>& retired, JudgeOptions& options);

// Adds --models, whose rows join the built-in ones in `table` as it is parsed. Until then it is
// empty, since every command would otherwise wait for those to be read.
void add_models_option(CLI::App& command, std::optional<ModelTable>& table);

// Adds --expect-hosts.
CLI::Option* add_hosts_option(CLI::App& command, std::vector<std::string>& hosts);

// The arguments that `compare` and `export` share, and the runs that they name.
class ComparisonArguments {
 public:
  void add_to(CLI::App& command);
  // Reads the files, naming the unreadable ones on stderr. The result points into this object.
  Judgement load();

 private:
  std::vector<std::string> paths_;
  std::vector<std::string> baseline_paths_;
  std::vector<std::string> expected_hosts_;
  std::vector<std::string> retired_;
  std::string expected_gpus_ = "0";
  std::string by_;
  std::string tolerance_ = "10%";
  std::optional<ModelTable> models_;
  std::vector<RunResult> runs_;
};

}  // namespace twinbench
