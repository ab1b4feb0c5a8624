#include "harness/cli/compare_command.hpp"

#include <CLI/CLI.hpp>
#include <iostream>
#include <iterator>
#include <memory>

#include "platform/files.hpp"
#include "platform/quantities.hpp"
#include "results/compare/retirement.hpp"
#include "results/export/formats.hpp"
#include "results/json/json.hpp"
#include "results/json/load.hpp"
#include "results/report/terminal/summary.hpp"
#include "results/text.hpp"

namespace twinbench {

void add_models_option(CLI::App& command, std::optional<ModelTable>& table) {
  command
      .add_option_function<std::string>(
          "--models",
          [&table](const std::string& path) {
            if (!table) table = ModelTable::built_in();
            table->add_file(path);
          },
          "A CSV file of models to add to the table; see accept --print-models")
      ->type_name("FILE");
}

CLI::Option* add_hosts_option(CLI::App& command, std::vector<std::string>& hosts) {
  // An empty list is what a failed command in $(...) leaves, and would expect nothing.
  const auto objection = [](const std::string& name) {
    if (name.empty()) return "a name is empty";
    return name.find_first_of("[]\n") == std::string::npos
               ? ""
               : "give each name in full, with commas between";
  };
  return command
      .add_option("--expect-hosts", hosts, "Hosts that must have a result, with commas between")
      ->type_name("NAMES")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::Validator(objection, ""));
}

void ComparisonArguments::add_to(CLI::App& command) {
  command.add_option("PATH", paths_, "Result files, or folders that are searched for them")
      ->type_name("")
      ->required();
  command.add_option("--baseline", baseline_paths_, "Earlier results of the same devices")
      ->type_name("PATH")
      ->allow_extra_args(false);
  command
      .add_option("--tolerance", tolerance_,
                  "How much longer than its twins or baseline a case may take (default: 10%)")
      ->type_name("PERCENT");
  add_hosts_option(command, expected_hosts_);
  command.add_option("--expect-gpus", expected_gpus_, "How many cards each host must have")
      ->type_name("N");
  command
      .add_option("--retire", retired_,
                  "Leave out a host or a card's UUID, up to a day if one is given; may repeat")
      ->type_name("NAME[@DATE]")
      ->allow_extra_args(false);
  add_models_option(command, models_);
  command.add_option("--by", by_, "Show ratios between models or between drivers")
      ->type_name("GROUP")
      ->check(CLI::IsMember(spellings(Grouping{})));
}

std::vector<RunResult> load_stored(const std::vector<std::string>& paths,
                                   const std::vector<std::string>& retired, JudgeOptions& options) {
  const std::vector<Retirement> listed = read_retirements(paths);
  std::vector<Retirement> given;
  for (const std::string& text : retired) given.push_back(parse_retirement("--retire", text));
  std::vector<RunResult> runs = load_results(paths, options.gaps);
  for (const std::string& gap : options.gaps) std::cerr << "twinbench: " << printable(gap) << '\n';
  std::vector<std::string> of_baseline;
  const auto leave_out = [&](const std::vector<Retirement>& retirements, const char* by) {
    retire(options.baseline, retirements, by, of_baseline);
    std::vector<RunResult> gone = retire(runs, retirements, by, options.notes);
    for (const RunResult& run : gone) options.thinned_hosts.insert(run.device.host);
    return gone;
  };
  leave_out(given, "--retire");
  options.hidden = leave_out(listed, "retired.txt");
  return runs;
}

Judgement ComparisonArguments::load() {
  JudgeOptions options{.tolerance = parse_percent("--tolerance", tolerance_),
                       .expected_hosts = expected_hosts_,
                       .ratios_by = from_spelling<Grouping>(by_),
                       .expected_gpus = parse_count("--expect-gpus", expected_gpus_, 0, 4096),
                       .models = models_ ? &*models_ : &ModelTable::built_in()};
  options.baseline = load_results(baseline_paths_, options.gaps);
  runs_ = load_stored(paths_, retired_, options);
  return judge_runs(runs_, options);
}

void add_compare_command(CLI::App& app, int& exit_code) {
  CLI::App& command =
      *app.add_subcommand("compare", "Find the failed, unhealthy and slow devices in result files");
  const auto arguments = std::make_shared<ComparisonArguments>();
  arguments->add_to(command);
  const CLI::Option* json = command.add_flag("--json")->description("Print the findings as JSON");
  command.callback([arguments, json, &exit_code] {
    const Judgement judgement = arguments->load();
    platform::write_output(
        "-", *json ? dump_json(findings_json(judgement)) + '\n' : render_summary(judgement));
    exit_code = judgement.exit_status;
  });
}

}  // namespace twinbench
