#include "platform/linux/spawning.hpp"

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace twinbench::platform {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& extra) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!extra.contains(text.substr(0, text.find('=')))) entries.push_back(text);
  }
  for (const auto& [name, value] : extra) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size() + 1);
  for (std::string& text : texts) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

static bool used_up_processor_time(const rusage& usage) {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_CPU, &limit);
  // Each of the two is rounded down to whole seconds.
  return static_cast<rlim_t>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 2) >= limit.rlim_max;
}

ExitStatus exit_status_of(int raw, const rusage& usage, bool memory_ran_out) {
  using enum ExitStatus::Kind;
  if (!WIFSIGNALED(raw)) {
    return {raw == 0 ? clean : failed, fmt::format("exited with status {}", WEXITSTATUS(raw))};
  }
  const int signal = WTERMSIG(raw);
  if (signal == SIGXCPU || (signal == SIGKILL && used_up_processor_time(usage))) {
    return {over_limit, "reached the limit on processor time (ulimit -t)"};
  }
  if (signal == SIGKILL && memory_ran_out) {
    return {over_limit, "was killed when the host, or the job's share of it, ran out of memory"};
  }
  constexpr std::array kOfFaults = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGKILL};
  const bool outside = std::ranges::count(kOfFaults, signal) == 0;
  return {outside ? asked_to_stop : killed,
          fmt::format("was killed by signal {} ({}){}", signal, ::strsignal(signal),
                      outside ? " from outside" : "")};
}

}  // namespace twinbench::platform
