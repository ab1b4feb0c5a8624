#include "platform/lifetimes.hpp"

#include <fmt/format.h>

#include <array>
#include <sstream>

#include "platform/digest.hpp"
#include "platform/system.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

// Numbers are used again, so its start is part of it.
std::string name_of_process(DWORD number, HANDLE process) {
  FILETIME start{}, unused{};
  ::GetProcessTimes(process, &start, &unused, &unused, &unused);
  return fmt::format("{} {:x}{:08x}", number, start.dwHighDateTime, start.dwLowDateTime);
}

}  // namespace

std::string machine_name() {
  std::array<char, 64> guid{};
  DWORD bytes = guid.size();
  ::RegGetValueA(HKEY_LOCAL_MACHINE, R"(SOFTWARE\Microsoft\Cryptography)", "MachineGuid",
                 RRF_RT_REG_SZ, nullptr, guid.data(), &bytes);
  return digest_of(host_name() + guid.data());
}

std::string boot_name() {
  DWORD count = 0, bytes = sizeof count;
  const LSTATUS status = ::RegGetValueA(
      HKEY_LOCAL_MACHINE,
      R"(SYSTEM\CurrentControlSet\Control\Session Manager\Memory Management\PrefetchParameters)",
      "BootId", RRF_RT_REG_DWORD, nullptr, &count, &bytes);
  return status == ERROR_SUCCESS ? std::to_string(count) : "";
}

std::string process_name() {
  return name_of_process(::GetCurrentProcessId(), ::GetCurrentProcess());
}

std::optional<bool> is_alive(const std::string& process) {
  DWORD number = 0;
  if (!(std::istringstream(process) >> number)) return std::nullopt;
  const Resource opened(
      ::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | SYNCHRONIZE, FALSE, number));
  if (!opened) return ::GetLastError() == ERROR_ACCESS_DENIED ? std::nullopt : std::optional(false);
  return ::WaitForSingleObject(opened.handle, 0) == WAIT_TIMEOUT &&
         name_of_process(number, opened.handle) == process;
}

}  // namespace twinbench::platform
