#include <CLI/CLI.hpp>
#include <iostream>

#include "build_config.hpp"
#include "harness/check/replay/local_replay_lab.hpp"
#include "harness/cli/commands.hpp"
#include "harness/cli/compare_command.hpp"
#include "harness/cli/double_click.hpp"
#include "harness/cli/export_command.hpp"
#include "harness/supervisor/options.hpp"
#include "harness/supervisor/worker_handle.hpp"
#include "harness/worker/worker.hpp"
#include "platform/display.hpp"
#include "platform/errors.hpp"
#include "platform/system.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

int complain(const std::string& message, int exit_code) {
  std::cerr << "twinbench: " << printable(message) << '\n';
  return exit_code;
}

int dispatch(const std::vector<std::string>& command) {
  if (command.size() == 2 && command[1] == "worker") return serve_as_worker();
  if (command.size() == 2 && command[1] == watch::kPlayerCommand) return watch::serve_as_player();

  CLI::App app("Times CUDA and OpenCL devices and checks their answers.", "twinbench");
  app.set_version_flag("--version", std::string("twinbench ") + kVersion);
  app.require_subcommand(0, 1);
  int exit_code = kExitPass;
  add_devices_command(app, exit_code);
  add_run_command(app, exit_code, command);
  add_accept_command(app, exit_code, command);
  add_health_command(app, exit_code, command);
  add_check_command(app, exit_code);
  add_replay_command(app, exit_code, command);
  add_compare_command(app, exit_code);
  add_export_command(app, exit_code);
  try {
    app.parse(std::vector<std::string>(command.rbegin(), command.rend() - 1));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    return complain(std::string(error.what()) + "; see --help", kExitUsage);
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return kExitUsage;
  }
  return exit_code;
}

// A verdict that nobody could read is not green, and any other stands.
int after_printing(int exit_code) {
  if (std::cout.flush()) return exit_code;
  return complain("cannot write to standard output",
                  exit_code == kExitPass ? kExitUntested : exit_code);
}

int dispatch_or_complain(const std::vector<std::string>& command) try {
  return after_printing(dispatch(command));
} catch (const RunStopped&) {
  return kExitInterrupted;
} catch (const InputError& error) {
  return complain(error.what(), kExitUsage);
} catch (const std::exception& error) {
  const auto limit = platform::tight_limit();
  return complain(error.what() + (limit ? "; " + *limit : ""), kExitUntested);
}

}  // namespace
}  // namespace twinbench

// NOLINTNEXTLINE(bugprone-exception-escape)
int main(int argc, char** argv) {
  using namespace twinbench;
  platform::hold_standard_streams();
  platform::survive_failed_writes();
  if (argc == 1 && platform::has_own_window()) return accept_in_own_window(dispatch_or_complain);
  return dispatch_or_complain({argv, argv + argc});
}
