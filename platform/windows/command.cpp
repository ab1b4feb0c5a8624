#include "platform/command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "platform/errors.hpp"
#include "platform/excerpt.hpp"
#include "platform/stopwatch.hpp"
#include "platform/windows/api.hpp"
#include "platform/windows/roll_call.hpp"
#include "platform/windows/spawning.hpp"

namespace twinbench::platform {
namespace {

// Whether its processes take half of a core, over some tenths of a second.
bool computes(const Spawned& program) {
  constexpr LONGLONG kMilliseconds = 300, kTicksOfOne = 10'000;
  const LONGLONG before = program.accounts().TotalUserTime.QuadPart;
  ::Sleep(kMilliseconds);
  return program.accounts().TotalUserTime.QuadPart - before > kMilliseconds * kTicksOfOne / 2;
}

// False if there is nothing more for now.
bool take_some(const Pipe& pipe, Excerpt& excerpt, double seconds) {
  std::array<char, 1 << 16> block;
  const std::size_t count =
      read_within(pipe.from->handle, block.data(), block.size(), seconds).value_or(0);
  excerpt.add({block.data(), count});
  return count > 0;
}

}  // namespace

// No tool that needs `command.log` runs here, and Windows fixes no addresses.
CommandEnd run_command(const Command& command) {
  const Pipe output(false);
  const Resource input(
      open_file(command.input.empty() ? L"NUL" : command.input.native(), GENERIC_READ));
  if (!input) throw EnvironmentError(fmt::format("{}: {}", command.input.string(), error_text()));
  Excerpt printed = Excerpt::of_output();
  const Stopwatch clock;
  Spawn spawn{{}, command.words, command.environment, input.handle, output.to->handle};
  std::ranges::replace(spawn.words.at(0), '/', '\\');
  RollCall roll_call(spawn);
  const Spawned program(spawn);
  if (program.failure() != 0)
    throw InputError(
        fmt::format("cannot start '{}': {}", command.words[0], error_text(program.failure())));

  CommandEnd end;
  for (double spent = 0; !end.status && !interrupted();) {
    if (spent >= command.timeout_seconds) {
      end.was_computing = computes(program);
      if (command.at_timeout) command.at_timeout();
      break;
    }
    const Stopwatch turn;
    roll_call.look_at(program);
    if (const auto code = program.exit_code(take_some(output, printed, 0) ? 0 : 0.02)) {
      constexpr DWORD kFailFast = 0xC0000409;  // what abort() ends with
      end.status = exit_status_of(*code);
      end.crashed = end.status->kind == ExitStatus::Kind::killed;
      end.aborted = *code == kFailFast;
    }
    if (command.meanwhile) command.meanwhile(clock.seconds());
    spent += std::min(turn.seconds(), 1.0);
  }
  end.seconds = clock.seconds();
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  ::QueryInformationJobObject(program.job(), JobObjectExtendedLimitInformation, &limits,
                              sizeof limits, nullptr);
  end.peak_memory_bytes = limits.PeakProcessMemoryUsed;
  end.missed_a_process = roll_call.misses_a_process(program);
  program.kill();
  program.exit_code(5);  // until then it holds its files
  end.read_input =
      !command.input.empty() && ::SetFilePointer(input.handle, 0, nullptr, FILE_CURRENT) > 0;
  for (int blocks = 0; blocks < 64 && take_some(output, printed, 0); ++blocks) {
  }
  end.output = printed.text();
  return end;
}

std::filesystem::path own_program() {
  return path_of(nullptr);
}

// They lie inside the program, so that it is one file.
std::filesystem::path own_library(const std::string& name, const std::filesystem::path& scratch) {
  std::filesystem::path library = std::filesystem::absolute(scratch / (name + ".dll"));
  if (std::filesystem::exists(library)) return library;
  HRSRC found = ::FindResourceA(nullptr, name.c_str(), RT_RCDATA);
  if (found == nullptr) throw EnvironmentError(fmt::format("this build has no {}", name));
  write_new_file(library, {static_cast<const char*>(::LoadResource(nullptr, found)),
                           ::SizeofResource(nullptr, found)});
  return library;
}

}  // namespace twinbench::platform
