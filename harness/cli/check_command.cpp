#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <memory>
#include <set>

#include "harness/check/lab/local_lab.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/inquiry_answer.hpp"
#include "harness/cli/own_files.hpp"
#include "harness/cli/report_page.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/input_files.hpp"
#include "platform/process.hpp"
#include "platform/quantities.hpp"
#include "results/inquiry/record_json.hpp"
#include "results/report/check.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

constexpr const char* kRecordName = "check.json";

struct CheckArguments {
  std::vector<std::string> command, devices, against, ignored;
  std::string runs = "3";
  std::string timeout = "5m";
  std::string sanitizer = "auto";
  std::string watchdog, out, host, input, junit;
  double tolerance = 1e-4;
  bool together = false;
  bool strict = false;
  bool keep_values = false;
  bool as_json = false;
};

std::filesystem::path record_file(const std::filesystem::path& given) {
  return std::filesystem::is_directory(given) ? given / kRecordName : given;
}

// Its devices are called after its folder, since two machines may share a name.
watch::Record load_record(const std::filesystem::path& file, std::set<std::string>& labels) {
  constexpr std::uint64_t kMostBytes = 256 << 20;
  const std::string text = platform::read_text(file, kMostBytes);
  try {
    watch::Record record = watch::parse_record(text);
    std::string label = std::filesystem::weakly_canonical(file).parent_path().filename().string();
    std::ranges::replace(label, '+', '_');
    while (!labels.insert(label).second) label += '\'';
    watch::label_devices(record, label);
    return record;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", file.string(), error.what()));
  }
}

watch::Waiver parse_waiver(const std::string& text) {
  const std::size_t colon = text.find(':');
  const auto kind = from_spelling<watch::Kind>(text.substr(0, colon));
  if (!kind) {
    throw InputError(fmt::format("--ignore {}: the kind is none of {}", text,
                                 join(spellings(watch::Kind{}), ", ")));
  }
  return {*kind, colon == std::string::npos ? "*" : text.substr(colon + 1)};
}

bool names_a_file(const std::vector<std::string>& command) {
  return command.size() > 1 &&
         std::any_of(command.begin() + 1, command.end(), [](const std::string& word) {
           std::error_code absent;
           return std::filesystem::is_regular_file(word.substr(word.find('=') + 1), absent);
         });
}

watch::Record without_values(watch::Record record) {
  for (auto* findings : {&record.answer.findings, &record.answer.ignored}) {
    for (watch::Finding& finding : *findings) finding.values.clear();
  }
  return record;
}

// The folder may hold the user's files too.
void remove_earlier_values(const std::filesystem::path& folder) {
  std::error_code absent;
  if (!std::filesystem::is_directory(folder / "values", absent)) return;
  for (const std::string& name : platform::sorted_names_in((folder / "values").string())) {
    if (watch::holds_kept_values(folder / "values" / name))
      std::filesystem::remove(folder / "values" / name, absent);
  }
  std::filesystem::remove(folder / "values", absent);
}

void keep_record(const watch::Record& record, const CheckArguments& arguments, watch::Lab& lab) {
  const std::filesystem::path folder = arguments.out;
  const platform::OwnerOnly privately;
  remove_earlier_values(folder);
  const std::string text = watch::serialize_record(record);
  // The program may have taken the name since it was found free.
  write_own_file(folder / kRecordName, text, watch::is_record);
  write_report_page(folder, "", "check", watch::render_check_page(record));
  std::cerr << "The record and its page are in " << printable(folder.string()) << '\n';
  if (!arguments.keep_values) return;
  for (const watch::Run& run : watch::parse_record(text).runs) {
    for (const watch::Step& step : run.steps) {
      const std::filesystem::path file = folder / "values" / std::to_string(step.digest);
      if (std::filesystem::exists(file)) continue;
      if (const auto bytes = lab.values(step)) platform::write_new_file(file, *bytes);
    }
  }
}

int check_program(const CheckArguments& arguments) {
  if (arguments.command.empty() && arguments.against.empty())
    throw InputError("check needs a command, after --");
  if (!(arguments.tolerance >= 0 && arguments.tolerance < 1))
    throw InputError("--tolerance must be at least 0 and below 1");
  watch::Brief brief{.command = arguments.command,
                     .runs = parse_count("--runs", arguments.runs, 1, 1000),
                     .tolerance = arguments.tolerance,
                     .keeps_record = !arguments.out.empty() || !arguments.against.empty(),
                     .has_input = !arguments.input.empty(),
                     .names_a_file = names_a_file(arguments.command),
                     .strict = arguments.strict};
  for (const std::string& text : arguments.ignored) brief.waivers.push_back(parse_waiver(text));
  if (!arguments.watchdog.empty())
    brief.watchdog_seconds = parse_seconds("--watchdog", arguments.watchdog);
  watch::LabOptions options{arguments.command,
                            parse_seconds("--timeout", arguments.timeout),
                            arguments.sanitizer != "off",
                            arguments.host.empty() ? default_host_name() : arguments.host,
                            arguments.devices,
                            arguments.together,
                            arguments.input};
  std::set<std::string> labels;
  for (const std::string& given : arguments.against) {
    const std::filesystem::path file = record_file(given);
    brief.others.push_back(load_record(file, labels));
    options.kept_values.push_back(file.parent_path() / "values");
    std::error_code absent;
    if (!arguments.out.empty() &&
        std::filesystem::equivalent(file, record_file(arguments.out), absent)) {
      throw InputError(fmt::format("--out would replace {}, which --against reads", file.string()));
    }
  }
  const platform::Handle out =
      arguments.out.empty() ? nullptr : platform::lock_folder(arguments.out);
  // --against looks for this name, so another will not do.
  if (out && !may_replace(record_file(arguments.out), watch::is_record)) {
    throw InputError(
        fmt::format("--out would replace {}, which is not a record of twinbench's; move it, or "
                    "choose another folder",
                    record_file(arguments.out).string()));
  }

  std::error_code absent;
  if (!arguments.junit.empty() &&
      !std::filesystem::is_directory(std::filesystem::absolute(arguments.junit).parent_path(),
                                     absent))
    throw InputError(fmt::format("--junit {}: its folder does not exist", arguments.junit));

  platform::catch_interrupts();
  watch::LocalLab lab(options);
  brief.benches = lab.benches();
  for (const std::string& absence : lab.absences()) {
    brief.doubts.push_back(
        {"", absence, "Run `twinbench devices` for the fix, or choose the devices with --device."});
  }
  const watch::Record record = watch::investigate(brief, lab);
  return give_answer(record, arguments.as_json, [&] {
    const watch::Record kept = arguments.keep_values ? record : without_values(record);
    if (out) keep_record(kept, arguments, lab);
    if (!arguments.junit.empty())
      platform::write_output(arguments.junit, watch::render_check_junit(kept));
  });
}

}  // namespace

void add_check_command(CLI::App& app, int& exit_code) {
  CLI::App& command = *app.add_subcommand(
      "check",
      "Run your own program, and say whether its fault is the card's, the driver's or the code's");
  const auto arguments = std::make_shared<CheckArguments>();
  command.positionals_at_end();
  command.add_option("COMMAND", arguments->command, "The program and its arguments, after --")
      ->type_name("");
  command
      .add_option("--device", arguments->devices,
                  "An id, cuda, opencl, gpu, cpu or a UUID; may repeat (all)")
      ->type_name("X")
      ->allow_extra_args(false);
  command
      .add_option("--runs", arguments->runs,
                  "Runs on each device, before those that look closer (3)")
      ->type_name("N");
  command.add_option("--timeout", arguments->timeout, "The limit of one run (5m)")
      ->type_name("TIME");
  command.add_flag("--together", arguments->together,
                   "Show the program all the chosen devices at once");
  command
      .add_option(
          "--watchdog", arguments->watchdog,
          "A longer kernel is a finding (the system's watchdog, or 2s where the device has one)")
      ->type_name("TIME");
  command
      .add_option("--tolerance", arguments->tolerance,
                  "Floating-point values this close, relative to their size, agree (1e-4)")
      ->type_name("X");
  command
      .add_option("--sanitizer", arguments->sanitizer,
                  "Run once under Oclgrind or compute-sanitizer where installed (auto)")
      ->type_name("")
      ->check(CLI::IsMember({"auto", "off"}));
  command.add_option("--stdin", arguments->input, "Each run's standard input (empty)")
      ->type_name("FILE");
  command
      .add_option("--ignore", arguments->ignored,
                  "Waive such findings; the kernel is a pattern; may repeat")
      ->type_name("KIND[:KERNEL]")
      ->allow_extra_args(false);
  command.add_flag("--strict", arguments->strict, "Exit with 3 if anything was not examined");
  command.add_option("--junit", arguments->junit, "Write the answer as JUnit XML too")
      ->type_name("FILE");
  command.add_option("--host", arguments->host, "This machine's name in the record")
      ->type_name("NAME");
  CLI::Option* out = command
                         .add_option("--out", arguments->out,
                                     "Folder for the record check.json and the page check.html")
                         ->type_name("DIR");
  command
      .add_flag("--keep-values", arguments->keep_values,
                "Keep the buffers' contents beside the record")
      ->needs(out);
  command
      .add_option("--against", arguments->against,
                  "Judge together with another machine's record; may repeat")
      ->type_name("DIR")
      ->allow_extra_args(false);
  command.add_flag("--json", arguments->as_json, "Print the answer as JSON");
  command.callback([arguments, &exit_code] { exit_code = check_program(*arguments); });
}

}  // namespace twinbench
