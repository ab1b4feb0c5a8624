#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <memory>
#include <set>

#include "harness/check/replay/capture_folders.hpp"
#include "harness/check/replay/conviction.hpp"
#include "harness/check/replay/local_replay_lab.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/inquiry_answer.hpp"
#include "harness/cli/own_files.hpp"
#include "harness/cli/report_page.hpp"
#include "harness/supervisor/context.hpp"
#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "results/inquiry/record_json.hpp"
#include "results/json/json.hpp"
#include "results/report/check.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

struct ReplayArguments {
  std::vector<std::string> words, devices, patterns;
  std::string duration = "2m";
  std::string timeout = "5m";
  std::string out, host, input;
  bool as_json = false;
};

// Before any driver starts, so that a damaged one is told of at once.
std::vector<std::pair<std::filesystem::path, watch::Capture>> describe_captures(
    const ReplayArguments& arguments) {
  std::vector<std::pair<std::filesystem::path, watch::Capture>> captures;
  for (const std::string& given : arguments.words) {
    std::error_code absent;
    if (!std::filesystem::is_directory(given, absent) && !given.ends_with(".json")) {
      throw InputError(fmt::format("{}: is no folder of captures; a command goes after --", given));
    }
    for (const std::filesystem::path& folder : watch::find_captures(given)) {
      const watch::Capture capture = watch::read_description(folder);
      if (watch::is_wanted(capture.kernel, arguments.patterns))
        captures.emplace_back(folder, capture);
    }
  }
  return captures;
}

void keep_replay(const watch::Replay& replay, const ReplayArguments& arguments,
                 const watch::Store& store) {
  const std::filesystem::path folder = arguments.out;
  const platform::OwnerOnly privately;
  write_own_file(folder / "replay.json", watch::serialize_record(replay.record), watch::is_record);
  write_report_page(folder, "", "replay", watch::render_check_page(replay.record));
  watch::say("The record and its page are in " + folder.string());
  const std::filesystem::path captures = folder / watch::kCapturesFolder;
  std::set<std::filesystem::path> written;
  for (const watch::ReplayedCapture& one : replay.captures) {
    if (!one.has_differed && arguments.patterns.empty()) continue;
    written.insert(watch::write_capture(one.capture, store, captures));
  }
  if (!written.empty()) {
    watch::say(
        fmt::format("{} in {}. A capture holds your code and data, and only you may read it.",
                    count_of(written.size(), "capture") + (written.size() == 1 ? " is" : " are"),
                    captures.string()));
  }
  // They may be evidence, so they stay.
  const std::size_t earlier = watch::folders_of_captures(captures).size() - written.size();
  if (earlier > 0) {
    watch::say(fmt::format("{} also holds {} from before, which would be played and sent with it.",
                           captures.string(), count_of(earlier, "capture")));
  }
}

void keep_convictions(const watch::Record& record, const watch::LocalReplayLab& lab,
                      RunResult start, const std::string& out) {
  const std::filesystem::path folder =
      out.empty() ? default_folder(start) : std::filesystem::path(out);
  for (const watch::Bench& bench : record.benches) {
    start.device = lab.device_of(bench.id);
    const RunResult result = watch::with_convictions(start, record);
    if (result.cases.empty()) continue;
    std::filesystem::create_directories(folder);
    platform::replace_file(folder / result_file_name(result), serialize(result));
    watch::say(fmt::format("Put {} with the card's other results, for `compare` and `accept`.",
                           (folder / result_file_name(result)).string()));
  }
}

int replay_kernels(const ReplayArguments& arguments, const std::vector<std::string>& command_line) {
  if (arguments.words.empty())
    throw InputError("replay needs a folder of captures, or a command after --");
  const bool is_program = std::ranges::count(command_line, "--") > 0;
  watch::Replay replay{.record = {.command = arguments.words},
                       .seconds = parse_seconds("--duration", arguments.duration),
                       .patterns = arguments.patterns};
  const watch::ReplayOptions options{
      arguments.devices, arguments.host.empty() ? default_host_name() : arguments.host,
      parse_seconds("--timeout", arguments.timeout), arguments.patterns};
  auto captures = describe_captures(is_program ? ReplayArguments() : arguments);
  const platform::Handle out =
      arguments.out.empty() ? nullptr : platform::lock_folder(arguments.out);
  const RunResult start = start_result({.host = options.host, .command = command_line});

  platform::catch_interrupts();
  watch::LocalReplayLab lab(options, replay);
  if (is_program) lab.capture_program(arguments.input);
  for (auto& [folder, capture] : captures) {
    watch::read_blobs(capture, folder, lab.store());
    lab.add({capture});
  }
  lab.choose_benches();
  watch::judge_replay(replay, lab);
  return give_answer(replay.record, arguments.as_json, [&] {
    keep_convictions(replay.record, lab, start, arguments.out);
    if (out) keep_replay(replay, arguments, lab.store());
  });
}

}  // namespace

void add_replay_command(CLI::App& app, int& exit_code,
                        const std::vector<std::string>& command_line) {
  CLI::App& command = *app.add_subcommand(
      "replay",
      "Repeat your own program's kernels bit for bit, to find a card that is rarely wrong");
  const auto arguments = std::make_shared<ReplayArguments>();
  command
      .add_option(
          "WHAT", arguments->words,
          "The program and its arguments, after --; or a folder of captures, which runs their code")
      ->type_name("");
  command
      .add_option("--device", arguments->devices,
                  "An id, cuda, opencl, gpu, cpu or a UUID; may repeat (all)")
      ->type_name("X")
      ->allow_extra_args(false);
  command.add_option("--duration", arguments->duration, "The time for repeats on each device (2m)")
      ->type_name("TIME");
  command.add_option("--kernel", arguments->patterns, "Only kernels whose names fit; may repeat")
      ->type_name("PATTERN")
      ->allow_extra_args(false);
  command.add_option("--timeout", arguments->timeout, "The limit of the program's run (5m)")
      ->type_name("TIME");
  command.add_option("--stdin", arguments->input, "The program's standard input (empty)")
      ->type_name("FILE")
      ->check(CLI::ExistingFile.description(""));
  command.add_option("--host", arguments->host, "This machine's name in the record")
      ->type_name("NAME");
  command
      .add_option(
          "--out", arguments->out,
          "Folder for the record, its page, and a capture of each launch that differed or that "
          "--kernel names")
      ->type_name("DIR");
  command.add_flag("--json", arguments->as_json, "Print the answer as JSON");
  command.callback([arguments, &exit_code, &command_line] {
    exit_code = replay_kernels(*arguments, command_line);
  });
}

}  // namespace twinbench
