#include "platform/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "platform/errors.hpp"
#include "platform/excerpt.hpp"
#include "platform/linux/descriptor.hpp"
#include "platform/linux/keeper.hpp"
#include "platform/linux/roll_call.hpp"
#include "platform/linux/spawning.hpp"
#include "platform/stopwatch.hpp"
#include "platform/system.hpp"

namespace twinbench::platform {
namespace {

// False if there is nothing more for now.
bool take_some(int pipe, Excerpt& excerpt) {
  std::array<char, 1 << 16> block;
  const ssize_t count = ::read(pipe, block.data(), block.size());
  if (count > 0) excerpt.add({block.data(), static_cast<std::size_t>(count)});
  return count > 0;
}

std::string take_rest(int pipe, Excerpt& excerpt) {
  for (int blocks = 0; blocks < 64 && take_some(pipe, excerpt); ++blocks) {
  }
  return excerpt.text();
}

[[noreturn]] void become_command(int input, int output, int failure, char** words, char** variables,
                                 bool has_fixed_addresses) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::setsid();
  if (has_fixed_addresses) ::personality(ADDR_NO_RANDOMIZE);
  ::signal(SIGPIPE, SIG_DFL);
  ::signal(SIGXFSZ, SIG_DFL);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::dup2(input, STDIN_FILENO);
  ::execvpe(words[0], words, variables);
  const int cause = errno;
  [[maybe_unused]] const ssize_t written = ::write(failure, &cause, sizeof cause);
  ::_exit(127);
}

struct Pipe {
  Resource from, to;
};

Pipe make_pipe(bool both_ways = false) {
  std::array<int, 2> ends{};
  if ((both_ways ? ::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data())
                 : ::pipe2(ends.data(), O_CLOEXEC)) != 0)
    throw EnvironmentError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  return {Resource(ends[0]), Resource(ends[1])};
}

void dismiss(pid_t keeper, const Pipe& to_keeper) {
  ::shutdown(to_keeper.from.number, SHUT_WR);
  while (::waitpid(keeper, nullptr, 0) < 0 && errno == EINTR) {
  }
}

// Returns its keeper.
pid_t start_command(const Command& command, int input, int output, const Pipe& to_keeper) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> variables = environment_with(command.environment);
  std::vector<char*> word_pointers = pointers_to(words);
  std::vector<char*> variable_pointers = pointers_to(variables);
  const Pipe failure = make_pipe();
  ::signal(SIGCHLD, SIG_DFL);
  const pid_t keeper = ::fork();
  if (keeper < 0)
    throw EnvironmentError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (keeper == 0) {
    ::close(to_keeper.from.number);
    become_keeper(
        to_keeper.to.number,
        [&] {
          become_command(input, output, failure.to.number, word_pointers.data(),
                         variable_pointers.data(), command.has_fixed_addresses);
        },
        [&] { ::close(failure.to.number); });
  }
  // Closes the ends that are the keeper's.
  for (const Pipe* pipe : {&failure, &to_keeper})
    ::dup3(pipe->from.number, pipe->to.number, O_CLOEXEC);
  int cause = 0;
  if (::read(failure.from.number, &cause, sizeof cause) <= 0) return keeper;
  dismiss(keeper, to_keeper);
  throw InputError(fmt::format("cannot start '{}': {}", command.words[0], std::strerror(cause)));
}

int signal_in(int raw) {
  return WIFSIGNALED(raw) ? WTERMSIG(raw) : WEXITSTATUS(raw) - 128;
}

bool is_crash(int raw) {
  constexpr std::array kFaults = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  return std::ranges::count(kFaults, signal_in(raw)) > 0;
}

}  // namespace

CommandEnd run_command(const Command& command) {
  const Pipe output = make_pipe();
  ::fcntl(output.from.number, F_SETFL, O_NONBLOCK);
  const bool logs = !command.log.empty() && ::mkfifo(command.log.c_str(), 0600) == 0;
  const Resource log(logs ? ::open(command.log.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1);
  Excerpt printed = Excerpt::of_output();
  Excerpt logged(8 << 20, 1 << 10);
  const std::uint64_t earlier_kills = processes_killed_for_memory();
  const Stopwatch clock;
  const Resource input(
      ::open(command.input.empty() ? "/dev/null" : command.input.c_str(), O_RDONLY | O_CLOEXEC));
  if (input.number < 0)
    throw EnvironmentError(fmt::format("{}: {}", command.input.string(), std::strerror(errno)));
  // Another thread's keeper would inherit the ends whose closing is waited for.
  static std::mutex starting;
  std::unique_lock alone(starting);
  const Pipe to_keeper = make_pipe(true);
  const pid_t keeper = start_command(command, input.number, output.to.number, to_keeper);
  alone.unlock();

  CommandEnd end;
  RollCall roll_call(command);
  // Time for which this process was stopped, as by Ctrl-Z, is not held against the program.
  for (double spent = 0; !end.status && !interrupted();) {
    if (spent >= command.timeout_seconds) {
      end.was_computing = computes_below(keeper);
      if (command.at_timeout) command.at_timeout();
      break;
    }
    const Stopwatch turn;
    std::array<pollfd, 3> pipes = {{{output.from.number, POLLIN, 0},
                                    {log.number, POLLIN, 0},
                                    {to_keeper.from.number, POLLIN, 0}}};
    ::poll(pipes.data(), pipes.size(), 50);
    roll_call.look_below(keeper);
    take_some(output.from.number, printed);
    take_some(log.number, logged);
    if (command.meanwhile) command.meanwhile(clock.seconds());
    if (pipes[2].revents != 0) {
      ProgramEnd told{SIGKILL};  // the program dies with its keeper
      ::recv(to_keeper.from.number, &told, sizeof told, MSG_WAITALL);
      const auto& [raw, usage] = told;
      end.aborted = signal_in(raw) == SIGABRT;
      end.status = exit_status_of(raw, usage, processes_killed_for_memory() > earlier_kills);
      end.crashed = is_crash(raw);
      end.peak_memory_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
    }
    spent += std::min(turn.seconds(), 1.0);
  }
  end.seconds = clock.seconds();
  end.missed_a_process = roll_call.misses_a_process();
  dismiss(keeper, to_keeper);
  end.read_input = ::lseek(input.number, 0, SEEK_CUR) > 0;
  end.output = take_rest(output.from.number, printed);
  end.log = take_rest(log.number, logged);
  return end;
}

std::filesystem::path own_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

std::filesystem::path own_library(const std::string& name, const std::filesystem::path& scratch) {
  const std::string file = fmt::format("lib{}.so", name);
  const std::filesystem::path beside = own_program().parent_path();
  // The last is a wheel's, since `pip install --target` drops lib/.
  for (const char* folder : {"lib", "../lib", "../libexec"}) {
    std::filesystem::path library = (beside / folder / "twinbench" / file).lexically_normal();
    if (!std::filesystem::exists(library)) continue;
    if (library.string().find_first_of(" :") == std::string::npos) return library;
    if (scratch.string().find_first_of(" :") != std::string::npos) {
      throw EnvironmentError(
          fmt::format("both {} and TMPDIR have a blank or a colon in their path; change one",
                      library.string()));
    }
    if (!std::filesystem::exists(scratch / file))
      std::filesystem::create_symlink(library, scratch / file);
    return scratch / file;
  }
  throw EnvironmentError(fmt::format("lib/twinbench/{} is missing from {}; install twinbench whole",
                                     file, beside.parent_path().string()));
}

}  // namespace twinbench::platform
