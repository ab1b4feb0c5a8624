#include "platform/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <thread>

#include "platform/errors.hpp"
#include "platform/linux/descriptor.hpp"
#include "platform/linux/spawning.hpp"
#include "platform/stopwatch.hpp"
#include "platform/system.hpp"

namespace twinbench::platform {
namespace {

constexpr int kChildSocket = 3;
constexpr std::array kStopSignals = {SIGINT, SIGTERM, SIGHUP};

std::atomic<bool> interrupt_seen = false;

EnvironmentError cannot_start() {
  return EnvironmentError(fmt::format("cannot start a worker process: {}", std::strerror(errno)));
}

void kill_with_its_own(pid_t child) {
  ::kill(-child, SIGKILL);  // the compilers that its driver started
  ::kill(child, SIGKILL);
}

// Between fork and exec, where only calls that are safe in a signal handler may be made.
[[noreturn]] void become_child(pid_t parent, int socket, char** arguments, char** environment) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(127);  // it died before that took effect
  ::setpgid(0, 0);                          // out of the reach of Ctrl-C
  ::signal(SIGTTOU, SIG_IGN);               // which must not stop it from writing to the terminal
  ::dup2(socket, kChildSocket);
  ::fcntl(kChildSocket, F_SETFD, 0);
  ::dup2(STDERR_FILENO, STDOUT_FILENO);
  // The same build as the parent, even if the file has been replaced since.
  ::execve("/proc/self/exe", arguments, environment);
  ::_exit(127);
}

}  // namespace

Channel Channel::to_parent() {
  if (::fcntl(kChildSocket, F_SETFD, FD_CLOEXEC) != 0) {
    throw InputError("a worker is started by 'twinbench run', not by hand");
  }
  ::prctl(PR_SET_NAME, "twinbench");  // ps would show "exe"
  return Channel(std::make_shared<Resource>(kChildSocket));
}

bool Channel::send(std::string line) {
  line += '\n';
  const std::lock_guard whole_lines(send_mutex_);
  for (std::string_view left = line; !left.empty();) {
    const ssize_t sent = ::send(connection_->number, left.data(), left.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) left.remove_prefix(sent);
  }
  return true;
}

bool Channel::read_some(double seconds) {
  pollfd readable{connection_->number, POLLIN, 0};
  if (::poll(&readable, 1, static_cast<int>(seconds * 1000)) <= 0) return false;
  std::array<char, 1 << 16> block{};
  const ssize_t count = ::read(connection_->number, block.data(), block.size());
  closed_ = count == 0 || (count < 0 && errno != EINTR);
  if (count > 0) received_.append(block.data(), count);
  return true;
}

void Channel::finish_sending() {
  ::shutdown(connection_->number, SHUT_WR);
}

struct ChildProcess::Identity {
  pid_t id = 0;
  std::uint64_t earlier_kills_for_memory = processes_killed_for_memory();
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::map<std::string, std::string>& extra_environment)
    : identity_(std::make_shared<Identity>()) {
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) throw cannot_start();
  channel_.emplace(std::make_shared<Resource>(ends[0]));
  const Resource childs_end(ends[1]);
  const timeval patience{10, 0};
  ::setsockopt(ends[0], SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);

  std::vector<std::string> words = {program_invocation_name};
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::vector<std::string> variables = environment_with(extra_environment);
  std::vector<char*> word_pointers = pointers_to(words);
  std::vector<char*> variable_pointers = pointers_to(variables);
  const pid_t parent = ::getpid();
  ::signal(SIGCHLD, SIG_DFL);  // if it was inherited as ignored, waitpid would never report
  identity_->id = ::fork();
  if (identity_->id < 0) throw cannot_start();
  if (identity_->id == 0) {
    become_child(parent, childs_end.number, word_pointers.data(), variable_pointers.data());
  }
}

ChildProcess::~ChildProcess() {
  if (status_) return;
  kill_with_its_own(identity_->id);
  // A process stuck inside a kernel module cannot die, and must not hold us.
  constexpr double kSecondsToDie = 5;
  wait(kSecondsToDie);
}

void ChildProcess::abandon() {
  if (status_) return;
  kill_with_its_own(identity_->id);
  status_ = {ExitStatus::Kind::killed, "was abandoned"};
}

std::optional<ExitStatus> ChildProcess::wait(double seconds) {
  for (const Stopwatch waited; !status_;) {
    int raw = 0;
    rusage usage{};
    if (::wait4(identity_->id, &raw, WNOHANG, &usage) == identity_->id) {
      status_ = exit_status_of(raw, usage,
                               processes_killed_for_memory() > identity_->earlier_kills_for_memory);
    } else if (waited.seconds() >= seconds) {
      break;
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  return status_;
}

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupt_seen = true; };
  action.sa_flags = SA_RESTART;
  for (const int signal : kStopSignals) {
    struct sigaction inherited {};
    ::sigaction(signal, &action, &inherited);
    // nohup must keep working.
    if (signal == SIGHUP && inherited.sa_handler == SIG_IGN)
      ::sigaction(signal, &inherited, nullptr);
  }
}

bool interrupted() {
  return interrupt_seen;
}

void survive_failed_writes() {
  ::signal(SIGPIPE, SIG_IGN);
  ::signal(SIGXFSZ, SIG_IGN);
}

void hold_standard_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // It gets the lowest free number, which is the stream's.
    if (::fcntl(stream, F_GETFD) < 0)
      ::open("/dev/null", stream == STDERR_FILENO ? O_WRONLY : O_RDONLY);
  }
}

void release_standard_streams() {
  const Resource nowhere(::open("/dev/null", O_RDWR | O_CLOEXEC));
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    ::dup2(nowhere.number, stream);
}

void exit_now(int code) {
  ::_exit(code);
}

}  // namespace twinbench::platform
