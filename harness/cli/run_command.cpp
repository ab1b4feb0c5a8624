#include <fmt/core.h>

#include <fmt/format.h>
#include <CLI/CLI.hpp>
#include <iostream>
#include <limits>

#include "harness/cli/commands.hpp"
#include "harness/cli/report_page.hpp"
#include "harness/cli/resume_option.hpp"
#include "harness/supervisor/inventory.hpp"
#include "harness/supervisor/run.hpp"
#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "results/export/formats.hpp"
#include "results/json/json.hpp"
#include "results/report/terminal/summary.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

using Text = const std::string&;

constexpr std::uint64_t kQuickRepetitions = 9;  // what compare.py's U test needs
constexpr double kShortestTimeout = 0.5;
constexpr double kQuickBudgetSeconds = 0.7;

CLI::Option* add_text(CLI::App& command, const std::string& flag, const std::string& value_name,
                      const std::string& help, const std::function<void(Text)>& take) {
  return command.add_option_function<std::string>(flag, take, help)->type_name(value_name);
}

double parse_slice(Text text) {
  if (text.find_first_not_of("0123456789.") == std::string::npos &&
      text.find_first_of("123456789") != std::string::npos) {
    return parse_seconds("--slice-ms", text) / 1e3;
  }
  throw InputError("--slice-ms: '" + text + "' is not a number of milliseconds above 0");
}

void add_choice_options(CLI::App& command, RunOptions& options) {
  command
      .add_option("workloads", options.selection.workloads, "Any of " + workload_names() + " (all)")
      ->type_name("WORKLOAD");
  command
      .add_option("--device", options.devices,
                  "An id, cuda, opencl, gpu, cpu or a UUID; may repeat (all)")
      ->type_name("X")
      ->allow_extra_args(false);
  command.add_option("--case", options.selection.cases, "Only the case of this name; may repeat")
      ->type_name("NAME")
      ->allow_extra_args(false);
  add_text(command, "--expect-gpus", "N", "Exit with 3 unless there are this many cards",
           [&](Text text) { options.expected_gpus = parse_count("--expect-gpus", text, 0, 4096); });
  add_text(command, "--seed", "N", "Seed of the generated inputs (1)", [&](Text text) {
    options.selection.seed =
        parse_count("--seed", text, 0, std::numeric_limits<std::uint64_t>::max());
  });
  add_text(command, "--out", "DIR", "Folder for the results (a new one under twinbench-results)",
           [&](Text text) { options.out = text; });
  add_text(command, "--host", "NAME",
           "This machine's name in the results (Slurm's, or the hostname)", [&](Text text) {
             if (text.empty()) throw InputError("--host: the name is empty");
             options.host = text;
           });
}

void add_effort_options(CLI::App& command, RunOptions& options) {
  command.add_flag("--quick", options.selection.quick, "The base cases only, with few repetitions");
  CLI::Option* repetitions =
      add_text(command, "--repetitions", "N", "Time each case exactly N times", [&](Text text) {
        options.effort.least_repetitions = options.effort.most_repetitions =
            parse_count("--repetitions", text, 1, 100'000);
      });
  add_text(command, "--max-time", "TIME", "Skip a case whose one iteration would take longer (60s)",
           [&](Text text) { options.effort.max_seconds = parse_seconds("--max-time", text); });
  add_text(command, "--slice-ms", "MS", "The longest launch (100)",
           [&](Text text) { options.effort.slice_seconds = parse_slice(text); });
  add_text(command, "--timeout", "TIME", "Silence after which a worker is hung (60s)",
           [&](Text text) {
             options.timeout_seconds = parse_seconds("--timeout", text);
             if (options.timeout_seconds < kShortestTimeout) {
               throw InputError("--timeout: under 0.5s, a healthy device would be called hung");
             }
           });
  command.add_flag("--together", options.together, "Run distinct hardware at once");
  CLI::Option* duration =
      add_text(command, "--duration", "TIME", "Soak all devices at once for this long, such as 10m",
               [&](Text text) {
                 options.soak_seconds = parse_seconds("--duration", text);
                 options.selection.soak = true;
               })
          ->excludes(repetitions);
  command.add_flag("--split", options.split, "Share each job among the devices")
      ->excludes(duration);
  command.add_flag("--across-hosts", options.across_hosts, kAcrossHostsHelp)->excludes("--split");
  command
      .add_flag("--answer", options.answer_only,
                "Only the checked answer to your own input, from one device, with no timing")
      ->excludes("--quick", "--repetitions", "--together", "--duration", "--split", "--expect-gpus",
                 "--across-hosts");
}

void add_workload_options(CLI::App& command, RunOptions& options) {
  for (const Workload& workload : workloads()) {
    for (const OptionSpec& spec : workload.options) {
      if (command.get_option_no_throw(spec.flag) != nullptr) continue;
      add_text(command, spec.flag, spec.value_name, spec.help,
               [&options, &spec](Text text) { options.selection.options[spec.flag] = text; })
          ->group(spec.selects ? "Options of " + workload.name
                               : "Options that select nothing by themselves");
    }
  }
}

void settle_effort(RunOptions& options) {
  Effort& effort = options.effort;
  if (options.answer_only) {
    if (options.devices.size() > 1) throw InputError("--answer uses one device; give one --device");
    effort.least_repetitions = effort.most_repetitions = 0;
  } else if (options.selection.quick && effort.least_repetitions != effort.most_repetitions) {
    effort.most_repetitions = kQuickRepetitions;
    effort.budget_seconds = kQuickBudgetSeconds;
  }
}

void print_answers(const RunOutcome& outcome, bool as_json) {
  const RunResult& result = outcome.results.front();
  if (as_json) {
    Json answers = Json::object();
    for (const CaseResult& one : result.cases) {
      answers[one.name] = one.answer;
      // A guess about the user's file must not go unsaid.
      for (const Json& note : one.details.value("notes", Json::array()))
        std::cerr << "note: " << printable(note.get<std::string>()) << '\n';
    }
    std::cout << dump_json({{"device", result.device.id}, {"answers", answers}}) << '\n';
  } else {
    for (const std::string& line : outcome.answers) std::cout << printable(line) << '\n';
  }
  std::cout.flush();
  std::cerr << printable(
                   fmt::format("Computed on {} ({}) and checked by the host. The result is in {}",
                               result.device.id, result.device.name, outcome.folder.string()))
            << '\n';
}

int run(RunOptions options, bool as_json) {
  settle_effort(options);
  const RunOutcome outcome = supervise_run(options);
  if (outcome.results.empty()) return outcome.exit_code;  // the input was refused
  if (options.answer_only && outcome.exit_code == kExitPass) {
    print_answers(outcome, as_json);
    return kExitPass;
  }
  const Judgement judgement = judge_runs(outcome.results, {.gaps = outcome.gaps});
  if (as_json) {
    std::cout << dump_json(findings_json(judgement)) << '\n';
  } else {
    std::cout << render_summary(judgement) << (outcome.answers.empty() ? "" : "\n");
    for (const std::string& line : outcome.answers) std::cout << printable(line) << '\n';
  }
  std::cout.flush();
  try {
    const auto page =
        write_report_page(outcome.folder, options.host, "report", render_html(judgement));
    std::cerr << "Results are in " << printable(outcome.folder.string()) << "; open "
              << printable(page.filename().string()) << " there\n";
  } catch (const EnvironmentError& error) {
    std::cerr << "twinbench: " << printable(error.what()) << '\n';
    if (outcome.exit_code == kExitPass) return kExitUntested;
  }
  return outcome.exit_code;
}

void add_run(CLI::App& app, int& exit_code, const EarlierCommand& given) {
  const auto options = std::make_shared<RunOptions>();
  options->host = given.host;
  options->command = given.command;
  options->resumed = given.soak.empty() ? given.run : given.soak;
  CLI::App& command = *app.add_subcommand("run", "Time and check the devices");
  add_choice_options(command, *options);
  add_effort_options(command, *options);
  const CLI::Option* json =
      command.add_flag("--json")->description("Print the findings as JSON, as compare does");
  add_resume_option(command);
  add_workload_options(command, *options);
  command.callback([options, json, &command, &exit_code] {
    const auto again = [&](CLI::App& anew, const EarlierCommand& earlier) {
      add_run(anew, exit_code, earlier);
    };
    if (!resume_if_asked(command, again)) exit_code = run(*options, json->count() > 0);
  });
}

}  // namespace

void add_run_command(CLI::App& app, int& exit_code, const std::vector<std::string>& command_line) {
  add_run(app, exit_code, {command_line, default_host_name()});
}

}  // namespace twinbench
