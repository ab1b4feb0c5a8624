#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/cli/compare_command.hpp"
#include "harness/cli/report_page.hpp"
#include "harness/cli/resume_option.hpp"
#include "harness/supervisor/context.hpp"
#include "harness/supervisor/run.hpp"
#include "harness/supervisor/selection.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/quantities.hpp"
#include "results/accept/rules.hpp"
#include "results/json/json.hpp"
#include "results/report/acceptance.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

struct AcceptArguments {
  std::vector<std::string> paths, retired, devices, command, expected_hosts;
  std::string rules, out, host;
  std::string duration = "10m";
  std::string expected_gpus = "0";
  std::optional<ModelTable> models;
  bool print_rules = false;
  bool print_models = false;
  bool as_json = false;
  bool across_hosts = false;
  std::vector<StoredResult> earlier_run, earlier_soak;
};

// Without --device, the cards alone: a processor or built-in graphics at work beside them would
// only slow them down.
RunOptions plan_test(const AcceptArguments& arguments, std::uint64_t expected_gpus) {
  RunOptions options{.devices = arguments.devices,
                     .expected_gpus = expected_gpus,
                     .host = arguments.host.empty() ? default_host_name() : arguments.host,
                     .command = arguments.command};
  if (!arguments.out.empty()) options.out = arguments.out;
  options.across_hosts = arguments.across_hosts;
  options.resumed = arguments.earlier_run;
  std::set<std::string> cards;
  const Inventory inventory =
      take_inventory(backends_for(options.devices), options.host, options.timeout_seconds);
  std::vector<std::string> discrete;
  bool has_built_in = false;
  for (const ListedDevice& device : inventory.devices) {
    if (device.record.type != "gpu") continue;
    if (is_built_in(device.record)) {
      has_built_in = true;
    } else {
      cards.insert(device.record.hardware);
      discrete.push_back(device.record.id);
    }
  }
  if (options.devices.empty() && (has_built_in || !cards.empty()))
    options.devices = has_built_in && !cards.empty() ? discrete : std::vector<std::string>{"gpu"};
  options.together = cards.size() > 1;
  return options;
}

// A default run first: its speeds are those of a rested card, as the references' are.
RunOutcome test_cards(RunOptions options, double soak_seconds,
                      const std::vector<StoredResult>& earlier_soak) {
  RunOutcome outcome = supervise_run(options);
  if (outcome.exit_code == kExitInterrupted || outcome.exit_code == kExitFail) return outcome;
  options.resumed = earlier_soak;
  options.out = outcome.folder;
  options.together = options.across_hosts = false;
  options.soak_seconds = soak_seconds;
  options.selection.soak = true;
  try {
    const RunOutcome soak = supervise_run(options);
    outcome.exit_code = soak.exit_code;
    outcome.results.insert(outcome.results.end(), soak.results.begin(), soak.results.end());
    for (const std::string& gap : soak.gaps) {
      if (std::ranges::count(outcome.gaps, gap) == 0) outcome.gaps.push_back(gap);
    }
  } catch (const EnvironmentError& error) {
    outcome.gaps.push_back(std::string("the soak could not start: ") + error.what());
  }
  return outcome;
}

Acceptance print_decision(const std::vector<RunResult>& runs, const JudgeOptions& options,
                          bool as_json) {
  Acceptance acceptance = decide(runs, options);
  platform::write_output(
      "-", as_json ? dump_json(acceptance_json(acceptance)) + '\n' : render_acceptance(acceptance));
  return acceptance;
}

void leave_return_pages(const Acceptance& acceptance, const std::filesystem::path& folder) {
  std::set<std::string> stems;
  for (const CardDecision& card : acceptance.cards) {  // the rejected ones come first
    const DeviceRecord& device = acceptance.device_of(card).record();
    std::string stem = "return-" + file_name_part(device.host) + '-' +
                       file_name_part(device.serial.value_or(device.id));
    if (card.decision != Decision::reject) {
      std::error_code absent;
      if (const auto page = folder / (stem + ".html");
          !stems.contains(stem) && std::filesystem::exists(page, absent))
        std::cerr << printable(page.string()) << " is out of date: that card is not rejected now\n";
      continue;
    }
    // The cards of one board share a serial.
    while (!stems.insert(stem).second) stem += '+';
    write_report_page(folder, "", stem, render_return_page(acceptance, card));
  }
  if (!stems.empty()) std::cerr << "Each rejected card has a page there too: return-*.html\n";
}

// A page that cannot be written takes nothing from a rejection.
int leave_page(const Acceptance& acceptance, const AcceptArguments& arguments,
               const std::filesystem::path& folder, const std::string& host) try {
  const std::string html = render_acceptance_page(acceptance, arguments.command);
  const platform::Handle made = host.empty() ? platform::lock_folder(folder) : nullptr;
  const std::filesystem::path page = write_report_page(folder, host, "accept", html);
  std::cerr << "The evidence is in " << printable(page.string()) << '\n';
  leave_return_pages(acceptance, folder);
  return acceptance.exit_status();
} catch (const EnvironmentError& error) {
  std::cerr << "twinbench: " << printable(error.what()) << '\n';
  return acceptance.decision == Decision::reject ? kExitFail : kExitUntested;
}

int accept_stored(const AcceptArguments& arguments, JudgeOptions options) {
  const std::vector<RunResult> runs = load_stored(arguments.paths, arguments.retired, options);
  if (runs.empty()) throw InputError("there is no result to judge");
  const Acceptance acceptance = print_decision(runs, options, arguments.as_json);
  return arguments.out.empty() ? acceptance.exit_status()
                               : leave_page(acceptance, arguments, arguments.out, "");
}

int accept_this_machine(const AcceptArguments& arguments, JudgeOptions options) {
  const double soak_seconds = parse_seconds("--duration", arguments.duration);
  const RunOptions test = plan_test(arguments, options.expected_gpus);
  RunOutcome outcome;
  try {
    outcome = test_cards(test, soak_seconds, arguments.earlier_soak);
  } catch (const EnvironmentError& error) {
    options.gaps = {error.what()};
    return print_decision(outcome.results, options, arguments.as_json).exit_status();
  }
  options.gaps = outcome.gaps;
  options.expected_gpus = 0;  // the gaps tell of it
  const Acceptance acceptance = print_decision(outcome.results, options, arguments.as_json);
  const int status = leave_page(acceptance, arguments, outcome.folder, test.host);
  return outcome.exit_code == kExitInterrupted && status != kExitFail ? kExitInterrupted : status;
}

int accept_cards(const AcceptArguments& arguments) {
  const JudgeOptions options{
      .expected_hosts = arguments.expected_hosts,
      .expected_gpus = parse_count("--expect-gpus", arguments.expected_gpus, 0, 4096),
      .limits = arguments.rules.empty() ? Limits() : read_rules(arguments.rules),
      .models = arguments.models ? &*arguments.models : &ModelTable::built_in()};
  if (arguments.print_models) {
    platform::write_output("-", ModelTable::built_in_text());
    return kExitPass;
  }
  if (arguments.print_rules) {
    platform::write_output("-", dump_json(rules_json(options.limits)) + '\n');
    return kExitPass;
  }
  return arguments.paths.empty() ? accept_this_machine(arguments, options)
                                 : accept_stored(arguments, options);
}

void add_accept(CLI::App& app, int& exit_code, const EarlierCommand& given) {
  CLI::App& command =
      *app.add_subcommand("accept", "Say whether to keep each card or send it back");
  const auto arguments = std::make_shared<AcceptArguments>();
  arguments->command = given.command;
  arguments->host = given.host;
  arguments->earlier_run = given.run;
  arguments->earlier_soak = given.soak;
  const CLI::Validator not_empty(
      [](const std::string& text) { return text.empty() ? "the name is empty" : ""; }, "");
  CLI::Option* paths = command
                           .add_option("PATH", arguments->paths,
                                       "Stored results to judge, in place of testing this machine")
                           ->type_name("");
  command.add_option("--rules", arguments->rules, "A JSON file that overrides any of the rules")
      ->type_name("FILE")
      ->check(not_empty);
  command.add_flag("--print-rules", arguments->print_rules,
                   "Print the rules as JSON, and test nothing");
  add_models_option(command, arguments->models);
  command.add_flag("--print-models", arguments->print_models,
                   "Print the built-in table of models as CSV, and test nothing");
  command
      .add_option("--duration", arguments->duration, "The soak that follows a default run (10m)")
      ->type_name("TIME")
      ->excludes(paths);
  command
      .add_option("--expect-gpus", arguments->expected_gpus,
                  "Undecided unless each host has this many cards")
      ->type_name("N");
  command.add_flag("--across-hosts", arguments->across_hosts, kAcrossHostsHelp)->excludes(paths);
  add_hosts_option(command, arguments->expected_hosts)->needs(paths);
  command
      .add_option("--device", arguments->devices,
                  "An id, cuda, opencl, gpu, cpu or a UUID; may repeat (gpu)")
      ->type_name("X")
      ->allow_extra_args(false)
      ->excludes(paths);
  command.add_option("--host", arguments->host, "This machine's name in the results")
      ->type_name("NAME")
      ->excludes(paths);
  command
      .add_option("--retire", arguments->retired,
                  "Leave out a host or a card's UUID, as in compare")
      ->type_name("NAME[@DATE]")
      ->allow_extra_args(false)
      ->needs(paths);
  command
      .add_option("--out", arguments->out,
                  "Folder for the page accept.html, and for a test's results")
      ->type_name("DIR");
  command.add_flag("--json", arguments->as_json, "Print the decisions as JSON");
  add_resume_option(command);
  command.callback([arguments, &command, &exit_code] {
    const auto again = [&](CLI::App& anew, const EarlierCommand& earlier) {
      add_accept(anew, exit_code, earlier);
    };
    if (!resume_if_asked(command, again)) exit_code = accept_cards(*arguments);
  });
}

}  // namespace

void add_accept_command(CLI::App& app, int& exit_code,
                        const std::vector<std::string>& command_line) {
  add_accept(app, exit_code, {command_line});
}

}  // namespace twinbench
