#include "platform/command.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "platform/errors.hpp"
#include "platform/linux/descriptor.hpp"
#include "platform/linux/spawning.hpp"
#include "platform/stopwatch.hpp"
#include "platform/system.hpp"

namespace twinbench::platform {
namespace {

// The start and the end of what comes through a pipe.
class Capture {
 public:
  Capture(int pipe, std::size_t head_bytes, std::size_t tail_bytes)
      : pipe_(pipe), head_bytes_(head_bytes), tail_bytes_(tail_bytes) {}

  // False if there is nothing more for now.
  bool take_some() {
    std::array<char, 1 << 16> block;
    const ssize_t count = ::read(pipe_, block.data(), block.size());
    if (count <= 0) return false;
    text_.append(block.data(), count);
    if (text_.size() > head_bytes_ + tail_bytes_) {
      const std::size_t extra = text_.size() - head_bytes_ - tail_bytes_;
      text_.erase(head_bytes_, extra);
      left_out_ += extra;
    }
    return true;
  }

  std::string finish() {
    for (int blocks = 0; blocks < 64 && take_some(); ++blocks) {
    }
    if (left_out_ > 0) text_.insert(head_bytes_, fmt::format("\n[{} bytes left out]\n", left_out_));
    return text_;
  }

 private:
  int pipe_;
  std::size_t head_bytes_, tail_bytes_;
  std::string text_;
  std::uint64_t left_out_ = 0;
};

// With the clock ticks that each has computed for. Orphans are among them, since this process
// adopts them.
std::map<pid_t, std::uint64_t> descendants() {
  std::map<pid_t, std::pair<pid_t, std::uint64_t>> all;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    const pid_t id = std::strtol(entry.path().filename().c_str(), nullptr, 10);
    std::string line;
    if (id <= 0 || !std::getline(std::ifstream(entry.path() / "stat"), line, '\0')) continue;
    std::istringstream rest(line.substr(line.rfind(')') + 1));
    const std::vector<std::string> fields{std::istream_iterator<std::string>(rest), {}};
    if (fields.size() > 12)
      all[id] = {std::stoi(fields[1]), std::stoull(fields[11]) + std::stoull(fields[12])};
  }
  std::map<pid_t, std::uint64_t> found;
  for (bool grew = true; grew;) {
    grew = false;
    for (const auto& [id, process] : all) {
      if (process.first == ::getpid() || found.contains(process.first))
        grew |= found.emplace(id, process.second).second;
    }
  }
  return found;
}

bool descendants_compute() {
  std::map<pid_t, std::uint64_t> before = descendants();
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  return std::ranges::any_of(descendants(), [&](const auto& process) {
    return process.second > before[process.first] + 1;
  });
}

void end_descendants() {
  // A process stuck inside a kernel module cannot die, and must not hold us.
  constexpr double kSecondsToDie = 5;
  for (const Stopwatch waited; waited.seconds() < kSecondsToDie;) {
    pid_t reaped = 0;
    while ((reaped = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    if (reaped < 0) return;
    for (const auto& [id, ticks] : descendants()) ::kill(id, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

[[noreturn]] void become_command(pid_t parent, int output, int failure, char** words,
                                 char** variables) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(127);
  ::setsid();
  ::personality(ADDR_NO_RANDOMIZE);  // pointers inside arguments would else look like new inputs
  ::signal(SIGPIPE, SIG_DFL);
  ::signal(SIGXFSZ, SIG_DFL);
  ::dup2(output, STDOUT_FILENO);
  ::dup2(output, STDERR_FILENO);
  ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  ::execvpe(words[0], words, variables);
  const int cause = errno;
  [[maybe_unused]] const ssize_t written = ::write(failure, &cause, sizeof cause);
  ::_exit(127);
}

struct Pipe {
  Resource from, to;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0)
    throw EnvironmentError(fmt::format("cannot make a pipe: {}", std::strerror(errno)));
  return {Resource(ends[0]), Resource(ends[1])};
}

pid_t start_command(const Command& command, int output) {
  std::vector<std::string> words = command.words;
  std::vector<std::string> variables = environment_with(command.environment);
  std::vector<char*> word_pointers = pointers_to(words);
  std::vector<char*> variable_pointers = pointers_to(variables);
  const Pipe failure = make_pipe();
  const pid_t parent = ::getpid();
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  ::signal(SIGCHLD, SIG_DFL);
  const pid_t child = ::fork();
  if (child < 0)
    throw EnvironmentError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0)
    become_command(parent, output, failure.to.number, word_pointers.data(),
                   variable_pointers.data());
  ::dup3(failure.from.number, failure.to.number, O_CLOEXEC);  // closes our writing end
  int cause = 0;
  if (::read(failure.from.number, &cause, sizeof cause) <= 0) return child;
  ::waitpid(child, nullptr, 0);
  throw InputError(fmt::format("cannot start '{}': {}", command.words[0], std::strerror(cause)));
}

bool is_crash(int raw) {
  constexpr std::array kFaults = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
  return std::ranges::count(kFaults, WIFSIGNALED(raw) ? WTERMSIG(raw) : WEXITSTATUS(raw) - 128) > 0;
}

}  // namespace

CommandEnd run_command(const Command& command) {
  const Pipe output = make_pipe();
  ::fcntl(output.from.number, F_SETFL, O_NONBLOCK);
  const bool logs = !command.log.empty() && ::mkfifo(command.log.c_str(), 0600) == 0;
  const Resource log(logs ? ::open(command.log.c_str(), O_RDWR | O_NONBLOCK | O_CLOEXEC) : -1);
  Capture printed(output.from.number, 16 << 10, 16 << 10);
  Capture logged(log.number, 8 << 20, 1 << 10);
  const std::uint64_t earlier_kills = processes_killed_for_memory();
  const Stopwatch clock;
  const pid_t child = start_command(command, output.to.number);

  CommandEnd end;
  // Time for which this process was stopped, as by Ctrl-Z, is not held against the program.
  for (double spent = 0; !end.status && !interrupted();) {
    if (spent >= command.timeout_seconds) {
      end.was_computing = descendants_compute();
      if (command.at_timeout) command.at_timeout();
      break;
    }
    const Stopwatch turn;
    std::array<pollfd, 2> pipes = {{{output.from.number, POLLIN, 0}, {log.number, POLLIN, 0}}};
    ::poll(pipes.data(), pipes.size(), 5);
    printed.take_some();
    logged.take_some();
    int raw = 0;
    rusage usage{};
    if (::wait4(child, &raw, WNOHANG, &usage) == child) {
      end.status = exit_status_of(raw, usage, processes_killed_for_memory() > earlier_kills);
      end.crashed = is_crash(raw);
      end.peak_memory_bytes = static_cast<std::uint64_t>(usage.ru_maxrss) << 10;
    }
    spent += std::min(turn.seconds(), 1.0);
  }
  end.seconds = clock.seconds();
  end_descendants();
  end.output = printed.finish();
  end.log = logged.finish();
  return end;
}

std::filesystem::path own_program() {
  return std::filesystem::read_symlink("/proc/self/exe");
}

}  // namespace twinbench::platform
