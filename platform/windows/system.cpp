#include "platform/system.hpp"

#include <algorithm>
#include <array>
#include <thread>

#include "platform/host_memory.hpp"
#include "platform/parallel.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {

std::optional<std::string> environment(const char* name) {
  std::wstring value(1 << 15, L'\0');
  value.resize(::GetEnvironmentVariableW(widen(name).c_str(), value.data(), value.size()));
  return value.empty() ? std::nullopt : std::optional(narrow(value));
}

std::string host_name() {
  std::array<wchar_t, 256> name{};
  DWORD size = name.size();
  return ::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size) != 0
             ? narrow(name.data())
             : "unknown";
}

std::optional<std::size_t> error_terminal_width() {
  HANDLE errors = ::GetStdHandle(STD_ERROR_HANDLE);
  DWORD mode = 0;
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (::GetConsoleMode(errors, &mode) == 0 || (mode & ENABLE_VIRTUAL_TERMINAL_PROCESSING) == 0 ||
      ::GetConsoleScreenBufferInfo(errors, &screen) == 0)
    return std::nullopt;
  return screen.srWindow.Right - screen.srWindow.Left + 1;
}

std::size_t core_count() {
  return std::max(1U, std::thread::hardware_concurrency());
}

// Windows promises no memory that it could not back, so that limit counts too.
std::uint64_t available_memory() {
  MEMORYSTATUSEX memory{.dwLength = sizeof memory};
  ::GlobalMemoryStatusEx(&memory);
  return own_share_of(std::min(memory.ullAvailPhys, memory.ullAvailPageFile));
}

void keep_freed_memory() {}

std::optional<std::string> tight_limit() {
  return lack_of_memory();
}

std::uint64_t processes_killed_for_memory() {
  return 0;
}

std::optional<std::string> kernel_log() {
  return std::nullopt;
}

double process_cpu_seconds() {
  FILETIME unused{}, kernel{}, user{};
  ::GetProcessTimes(::GetCurrentProcess(), &unused, &unused, &kernel, &user);
  return 1e-7 * (0x1p32 * (kernel.dwHighDateTime + user.dwHighDateTime) + kernel.dwLowDateTime +
                 user.dwLowDateTime);
}

double seconds_waited_for_cores() {
  return 0;
}

std::optional<std::string> why_unloadable(const std::string& library) {
  if (load_library(library) != nullptr) return std::nullopt;
  return error_text();
}

void* preloaded_symbol(const char* symbol) {
  return loaded_symbol("twinbench_watch_*.dll", symbol);
}

void* library_symbol(const char* library, const char* symbol) {
  return symbol_in(load_library(library), symbol);
}

}  // namespace twinbench::platform
