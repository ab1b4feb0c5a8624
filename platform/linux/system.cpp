#include "platform/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <malloc.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <limits>
#include <mutex>
#include <sstream>
#include <system_error>
#include <thread>
#include <vector>

#include "platform/host_memory.hpp"
#include "platform/parallel.hpp"
#include "platform/quantities.hpp"

namespace twinbench::platform {
namespace {

// The number after `key` at the start of a line; with no key, the file's first word.
std::optional<std::uint64_t> number_in(const std::filesystem::path& path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::uint64_t value = 0;
    if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> value) return value;
  }
  return std::nullopt;
}

struct ControlGroupFiles {
  const char* marker;  // in /proc/self/cgroup, before the group's path
  const char* root;
  const char* limit;
  const char* used;  // leaves out the page cache, which gives way
};

// Containers and Slurm limit memory by control groups, of version 2 or 1. The limit of every group
// above ours holds too.
std::uint64_t control_group_headroom() {
  constexpr std::array<ControlGroupFiles, 2> kVersions = {
      {{"0::", "/sys/fs/cgroup", "memory.max", "anon "},
       {":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "total_rss "}}};
  std::uint64_t headroom = std::numeric_limits<std::uint64_t>::max();
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    for (const ControlGroupFiles& files : kVersions) {
      if (line.find(files.marker) == std::string::npos) continue;
      const auto path_start = line.find(":/");
      if (path_start == std::string::npos) continue;
      for (std::filesystem::path group = line.substr(path_start + 2);;
           group = group.parent_path()) {
        const std::filesystem::path folder = files.root / group;
        if (const auto limit = number_in(folder / files.limit, "")) {
          const auto used = number_in(folder / "memory.stat", files.used).value_or(0);
          headroom = std::min(headroom, *limit - std::min(*limit, used));
        }
        if (!group.has_relative_path()) break;
      }
    }
  }
  return headroom;
}

// Under `ulimit -v`.
std::uint64_t address_space_headroom() {
  constexpr std::uint64_t kForThreadsAndCompilers = 512 << 20;
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  ::getrlimit(RLIMIT_AS, &limit);
  const std::uint64_t used =
      number_in("/proc/self/status", "VmSize:").value_or(0) * 1024 + kForThreadsAndCompilers;
  return limit.rlim_cur - std::min<std::uint64_t>(limit.rlim_cur, used);
}

bool can_start_threads(std::size_t count) {
  std::mutex gate;
  std::vector<std::jthread> threads;
  const std::lock_guard until_all_have_started(gate);
  try {
    while (threads.size() < count) threads.emplace_back([&] { const std::lock_guard wait(gate); });
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

std::string host_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

std::optional<std::size_t> error_terminal_width() {
  if (::isatty(STDERR_FILENO) == 0 || environment("TERM") == "dumb") return std::nullopt;
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

std::size_t core_count() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
  return std::max(1U, std::thread::hardware_concurrency());
}

std::uint64_t available_memory() {
  const auto kibibytes = number_in("/proc/meminfo", "MemAvailable:");
  const std::uint64_t bytes =
      kibibytes ? *kibibytes * 1024 : ::sysconf(_SC_AVPHYS_PAGES) * ::sysconf(_SC_PAGESIZE);
  return std::min(own_share_of(std::min(bytes, control_group_headroom())),
                  address_space_headroom());
}

void keep_freed_memory() {
  // The most that glibc raises them to by itself.
  ::mallopt(M_MMAP_THRESHOLD, 32 << 20);
  ::mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

std::optional<std::string> tight_limit() {
  constexpr std::uint64_t kReservedByDrivers = 8ULL << 30;
  for (const auto& [resource, flag] : {std::pair(RLIMIT_AS, 'v'), std::pair(RLIMIT_DATA, 'd')}) {
    rlimit limit{};
    if (::getrlimit(resource, &limit) == 0 && limit.rlim_cur < kReservedByDrivers) {
      return fmt::format("memory is limited to {} (ulimit -{})", format_bytes(limit.rlim_cur),
                         flag);
    }
  }
  if (auto lack = lack_of_memory()) return lack;
  // A CPU's driver and the check each take a thread a core.
  if (can_start_threads(2 * core_count() + 16)) return std::nullopt;
  return "the number of processes is at its limit (ulimit -u, or the job's)";
}

std::uint64_t processes_killed_for_memory() {
  return number_in("/proc/vmstat", "oom_kill ").value_or(0);
}

std::optional<std::string> kernel_log() {
  const int log = ::open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (log < 0) return std::nullopt;
  std::string text;
  std::array<char, 8192> record{};
  ssize_t size = 0;
  // EPIPE says that older records were overwritten meanwhile.
  while ((size = ::read(log, record.data(), record.size())) > 0 ||
         (size < 0 && (errno == EPIPE || errno == EINTR)))
    text.append(record.data(), std::max<ssize_t>(size, 0));
  const bool is_whole = size < 0 && errno == EAGAIN;  // a container may put /dev/null in its place
  ::close(log);
  return is_whole ? std::optional(text) : std::nullopt;
}

double process_cpu_seconds() {
  return static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

double seconds_waited_for_cores() {
  double total = 0;
  std::error_code error;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", error)) {
    double running = 0;
    double waiting = 0;
    if (std::ifstream(thread.path() / "schedstat") >> running >> waiting) total += waiting * 1e-9;
  }
  return total;
}

std::optional<std::string> why_unloadable(const std::string& library) {
  if (::dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL) != nullptr) return std::nullopt;
  return ::dlerror();
}

void* preloaded_symbol(const char* symbol) {
  return ::dlsym(RTLD_DEFAULT, symbol);
}

void* library_symbol(const char* library, const char* symbol) {
  void* handle = ::dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  return handle == nullptr ? nullptr : ::dlsym(handle, symbol);
}

}  // namespace twinbench::platform
