#include "platform/windows/spawning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "platform/errors.hpp"
#include "platform/glob.hpp"
#include "platform/names.hpp"
#include "platform/random_name.hpp"
#include "platform/shell_word.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

DWORD milliseconds(double seconds) {
  return static_cast<DWORD>(std::clamp(seconds * 1000, 0.0, 2e9));
}

std::wstring environment_with(const std::map<std::string, std::string>& extra) {
  std::wstring block;
  for (const auto& [name, value] : extra) block += widen(fmt::format("{}={}", name, value)) + L'\0';
  wchar_t* const own = ::GetEnvironmentStringsW();
  for (std::wstring_view entry = own; !entry.empty(); entry = entry.data() + entry.size() + 1) {
    const std::string name = narrow(entry.substr(0, entry.find(L'=', 1)));
    if (std::ranges::none_of(
            extra, [&](auto& one) { return ::lstrcmpiA(one.first.c_str(), name.c_str()) == 0; }))
      block.append(entry) += L'\0';
  }
  ::FreeEnvironmentStringsW(own);
  return block;
}

// cmd has a parser of its own, which knows no escape for a quote or a percent sign.
std::string command_line_of(const std::vector<std::string>& words) {
  const std::string program = std::filesystem::path(words.at(0)).filename().string();
  std::string line = shell_word(words[0]);
  for (std::size_t at = 1; at < words.size(); ++at) {
    const std::string& word = words[at];
    if (matches_glob("*.bat;*.cmd", program) &&
        word.find_first_of("%\"\r\n") != std::string::npos) {
      throw InputError(
          fmt::format("{} cannot be given the argument '{}' unchanged; put it into that file, or "
                      "name the program itself",
                      program, word));
    }
    const bool is_script = at + 1 == words.size() && matches_glob("cmd;cmd.exe", program) &&
                           matches_glob("/c", words[at - 1]) && word.find('"') != std::string::npos;
    line += ' ' + (is_script ? '"' + word + '"' : shell_word(word));
  }
  return line;
}

template <class Start>
std::optional<std::size_t> transfer(HANDLE pipe, double seconds, const Start& start) {
  const Resource done(::CreateEventW(nullptr, TRUE, FALSE, nullptr));
  OVERLAPPED pending{};
  pending.hEvent = done.handle;
  if (start(&pending) == 0) {
    if (::GetLastError() != ERROR_IO_PENDING) return std::nullopt;
    if (::WaitForSingleObject(done.handle, milliseconds(seconds)) != WAIT_OBJECT_0)
      ::CancelIoEx(pipe, &pending);
  }
  DWORD count = 0;
  if (::GetOverlappedResult(pipe, &pending, &count, TRUE) != 0) return count;
  return ::GetLastError() == ERROR_OPERATION_ABORTED ? std::optional<std::size_t>(0) : std::nullopt;
}

}  // namespace

Spawned::Spawned(const Spawn& spawn) : job_(::CreateJobObjectW(nullptr, nullptr)) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  ::SetInformationJobObject(job_.handle, JobObjectExtendedLimitInformation, &limits, sizeof limits);

  std::vector<HANDLE> inherited = spawn.others;
  inherited.insert(inherited.end(), {spawn.input, spawn.output});
  for (HANDLE one : inherited)
    ::SetHandleInformation(one, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  SIZE_T bytes = 0;
  ::InitializeProcThreadAttributeList(nullptr, 2, 0, &bytes);
  std::vector<char> room(bytes);
  STARTUPINFOEXW start{};
  start.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(room.data());
  ::InitializeProcThreadAttributeList(start.lpAttributeList, 2, 0, &bytes);
  ::UpdateProcThreadAttribute(start.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST,
                              static_cast<void*>(inherited.data()),
                              inherited.size() * sizeof(void*), nullptr, nullptr);
  // It is born in the job, so that no moment is left at which it could be orphaned.
  constexpr DWORD_PTR kJobList = 0x2000D;
  ::UpdateProcThreadAttribute(start.lpAttributeList, 0, kJobList, static_cast<void*>(&job_.handle),
                              sizeof(void*), nullptr, nullptr);
  start.StartupInfo.cb = sizeof start;
  start.StartupInfo.dwFlags = STARTF_USESTDHANDLES;
  start.StartupInfo.hStdInput = spawn.input;
  start.StartupInfo.hStdOutput = start.StartupInfo.hStdError = spawn.output;

  std::wstring line = widen(command_line_of(spawn.words));
  std::wstring variables = environment_with(spawn.environment);
  PROCESS_INFORMATION child{};
  // A group of its own is out of the reach of Ctrl-C.
  if (::CreateProcessW(spawn.program.empty() ? nullptr : spawn.program.c_str(), line.data(),
                       nullptr, nullptr, TRUE,
                       CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT |
                           EXTENDED_STARTUPINFO_PRESENT,
                       variables.data(), nullptr, &start.StartupInfo, &child) == 0)
    failure_ = ::GetLastError();
  ::DeleteProcThreadAttributeList(start.lpAttributeList);
  if (failure_ != 0) return;
  process_.emplace(child.hProcess, child.hThread);
  const auto preloaded = spawn.environment.find(kPreloadVariable);
  std::istringstream libraries(preloaded == spawn.environment.end() ? "" : preloaded->second);
  for (std::string library; std::getline(libraries, library, kListSeparator);)
    inject(child, widen(library));
  ::ResumeThread(child.hThread);
}

JOBOBJECT_BASIC_ACCOUNTING_INFORMATION Spawned::accounts() const {
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts{};
  ::QueryInformationJobObject(job(), JobObjectBasicAccountingInformation, &accounts,
                              sizeof accounts, nullptr);
  return accounts;
}

std::optional<DWORD> Spawned::exit_code(double seconds) const {
  DWORD code = 0;
  if (::WaitForSingleObject(process_->handle, milliseconds(seconds)) != WAIT_OBJECT_0)
    return std::nullopt;
  ::GetExitCodeProcess(process_->handle, &code);
  return code;
}

ExitStatus exit_status_of(DWORD code) {
  using enum ExitStatus::Kind;
  constexpr DWORD kLoggedOff = 0x40010004, kCommitLimit = 0xC000012D;
  if (code == STATUS_CONTROL_C_EXIT || code == kLoggedOff)
    return {asked_to_stop, "was stopped from outside"};
  if (code == STATUS_NO_MEMORY || code == kCommitLimit)
    return {over_limit, "ran out of the host's memory"};
  // Exceptions are 0x8... and 0xC..., and a program's own -1 is none.
  if (code >> 28 == 0xC || code >> 28 == 0x8) {
    return {killed, fmt::format("was killed by exception 0x{:08X}{}", code,
                                code == STATUS_ACCESS_VIOLATION ? " (access violation)" : "")};
  }
  return {code == 0 ? clean : failed, fmt::format("exited with status {}", static_cast<int>(code))};
}

// A nameless pipe can only be waited on for ever.
Pipe::Pipe(bool writes_with_limit) {
  const std::wstring name = widen(R"(\\.\pipe\twinbench-)" + random_name());
  from.emplace(::CreateNamedPipeW(
      name.c_str(), PIPE_ACCESS_INBOUND | FILE_FLAG_OVERLAPPED | FILE_FLAG_FIRST_PIPE_INSTANCE,
      PIPE_REJECT_REMOTE_CLIENTS, 1, 1 << 18, 1 << 18, 0, nullptr));
  to.emplace(
      open_file(name, GENERIC_WRITE, OPEN_EXISTING, writes_with_limit ? FILE_FLAG_OVERLAPPED : 0));
  if (!*from || !*to) throw EnvironmentError("cannot make a pipe: " + error_text());
}

std::optional<std::size_t> read_within(HANDLE pipe, char* to, std::size_t room, double seconds) {
  return transfer(pipe, seconds, [&](OVERLAPPED* pending) {
    return ::ReadFile(pipe, to, room, nullptr, pending);
  });
}

std::optional<std::size_t> write_within(HANDLE pipe, std::string_view bytes, double seconds) {
  return transfer(pipe, seconds, [&](OVERLAPPED* pending) {
    return ::WriteFile(pipe, bytes.data(), std::min<std::size_t>(bytes.size(), 1 << 16), nullptr,
                       pending);
  });
}

}  // namespace twinbench::platform
