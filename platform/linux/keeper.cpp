#include "platform/linux/keeper.hpp"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "platform/stopwatch.hpp"

namespace twinbench::platform {

std::map<pid_t, std::uint64_t> descendants_of(pid_t keeper) {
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
      if (process.first == keeper || found.contains(process.first))
        grew |= found.emplace(id, process.second).second;
    }
  }
  return found;
}

namespace {

void end_descendants() {
  // A process stuck inside a kernel module cannot die, and must not hold us.
  constexpr double kSecondsToDie = 5;
  for (const Stopwatch waited; waited.seconds() < kSecondsToDie;) {
    pid_t reaped = 0;
    while ((reaped = ::waitpid(-1, nullptr, WNOHANG)) > 0) {
    }
    if (reaped < 0) return;
    for (const auto& [id, ticks] : descendants_of(::getpid())) ::kill(id, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace

void become_keeper(int socket, const std::function<void()>& become_program,
                   const std::function<void()>& once_started) {
  ::setsid();
  ::prctl(PR_SET_NAME, "check-keeper");  // so that it outlives a `pkill twinbench`
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t program = ::fork();
  if (program == 0) become_program();
  once_started();
  pollfd shut{socket, POLLIN, 0};
  while (program > 0 && ::poll(&shut, 1, 2) <= 0) {
    ProgramEnd end;
    for (pid_t ended = 0; (ended = ::wait4(-1, &end.status, WNOHANG, &end.usage)) > 0;) {
      if (ended == program) ::send(socket, &end, sizeof end, MSG_NOSIGNAL);
    }
  }
  end_descendants();
  ::_exit(0);
}

bool computes_below(pid_t keeper) {
  std::map<pid_t, std::uint64_t> before = descendants_of(keeper);
  std::this_thread::sleep_for(std::chrono::milliseconds(400));
  return std::ranges::any_of(descendants_of(keeper), [&](const auto& process) {
    return process.second > before[process.first] + 1;
  });
}

}  // namespace twinbench::platform
