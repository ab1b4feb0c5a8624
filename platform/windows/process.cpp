#include "platform/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <sstream>

#include "platform/command.hpp"
#include "platform/errors.hpp"
#include "platform/system.hpp"
#include "platform/windows/api.hpp"
#include "platform/windows/spawning.hpp"

namespace twinbench::platform {
namespace {

constexpr const char* kChannelVariable = "TWINBENCH_CHANNEL";

std::atomic<bool> interrupt_seen = false;
UINT consoles_code_page = 0;

// The console outlives this process.
void restore_console() {
  if (consoles_code_page != 0) ::SetConsoleOutputCP(consoles_code_page);
}

BOOL WINAPI note_interrupt(DWORD event) {
  interrupt_seen = true;
  // For a closed window or a logoff, the process ends as soon as this returns.
  if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT) ::Sleep(INFINITE);
  return TRUE;
}

}  // namespace

Channel Channel::to_parent() {
  void *from = nullptr, *to = nullptr;
  if (!(std::istringstream(environment(kChannelVariable).value_or("")) >> from >> to))
    throw InputError("a worker is started by 'twinbench run', not by hand");
  for (HANDLE one : {from, to}) ::SetHandleInformation(one, HANDLE_FLAG_INHERIT, 0);
  // Ctrl-Break reaches every process of the console.
  ::SetConsoleCtrlHandler([](DWORD event) -> BOOL { return event == CTRL_BREAK_EVENT; }, TRUE);
  return Channel(std::make_shared<Resource>(from, to));
}

bool Channel::send(std::string line) {
  constexpr double kPatienceSeconds = 10;
  line += '\n';
  const std::lock_guard whole_lines(send_mutex_);
  for (std::string_view left = line; !left.empty();) {
    const std::size_t sent = write_within(connection_->second, left, kPatienceSeconds).value_or(0);
    if (sent == 0) return false;
    left.remove_prefix(sent);
  }
  return true;
}

bool Channel::read_some(double seconds) {
  std::array<char, 1 << 16> block;
  const auto count = read_within(connection_->handle, block.data(), block.size(), seconds);
  closed_ = !count;
  received_.append(block.data(), count.value_or(0));
  return count != 0;
}

void Channel::finish_sending() {
  const std::lock_guard whole_lines(send_mutex_);
  if (connection_->second != nullptr) ::CloseHandle(std::exchange(connection_->second, nullptr));
}

struct ChildProcess::Identity : Spawned {
  using Spawned::Spawned;
};

ChildProcess::ChildProcess(const std::vector<std::string>& arguments,
                           const std::map<std::string, std::string>& extra_environment) {
  Pipe down(true), up(true);
  const Resource nowhere(open_file(L"NUL", GENERIC_READ | GENERIC_WRITE));
  HANDLE errors = nullptr;
  ::DuplicateHandle(::GetCurrentProcess(), ::GetStdHandle(STD_ERROR_HANDLE), ::GetCurrentProcess(),
                    &errors, 0, FALSE, DUPLICATE_SAME_ACCESS);
  const Resource output(errors == nullptr ? open_file(L"NUL", GENERIC_WRITE) : errors);
  Spawn spawn{own_program(),  {"twinbench"}, extra_environment,
              nowhere.handle, output.handle, {down.from->handle, up.to->handle}};
  spawn.words.insert(spawn.words.end(), arguments.begin(), arguments.end());
  spawn.environment[kChannelVariable] = fmt::format("{} {}", down.from->handle, up.to->handle);
  identity_ = std::make_shared<Identity>(spawn);
  if (identity_->failure() != 0)
    throw EnvironmentError("cannot start a worker process: " + error_text(identity_->failure()));
  channel_.emplace(std::make_shared<Resource>(std::exchange(up.from->handle, nullptr),
                                              std::exchange(down.to->handle, nullptr)));
}

ChildProcess::~ChildProcess() {
  if (status_) return;
  identity_->kill();
  // A process stuck inside a driver cannot die, and must not hold us.
  constexpr double kSecondsToDie = 5;
  wait(kSecondsToDie);
}

void ChildProcess::abandon() {
  if (status_) return;
  identity_->kill();
  status_ = {ExitStatus::Kind::killed, "was abandoned"};
}

std::optional<ExitStatus> ChildProcess::wait(double seconds) {
  if (status_) return status_;
  if (const auto code = identity_->exit_code(seconds)) status_ = exit_status_of(*code);
  return status_;
}

void catch_interrupts() {
  ::SetConsoleCtrlHandler(note_interrupt, TRUE);
}

bool interrupted() {
  return interrupt_seen;
}

// No write kills here. But a crash would wait in a dialog, and the current folder be searched for
// drivers.
void survive_failed_writes() {
  ::SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
  ::SetDllDirectoryW(L"");
}

void hold_standard_streams() {
  for (const int stream : {1, 2}) ::_setmode(stream, _O_BINARY);
  for (const DWORD stream : {STD_OUTPUT_HANDLE, STD_ERROR_HANDLE}) {
    if (DWORD mode = 0; ::GetConsoleMode(::GetStdHandle(stream), &mode) != 0)
      ::SetConsoleMode(::GetStdHandle(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  if (const UINT page = ::GetConsoleOutputCP(); page != CP_UTF8) consoles_code_page = page;
  ::SetConsoleOutputCP(CP_UTF8);
  std::atexit(restore_console);
}

void release_standard_streams() {
  const int nowhere = ::_open("NUL", _O_RDWR);
  for (const int stream : {0, 1, 2}) ::_dup2(nowhere, stream);
  ::_close(nowhere);
}

// ExitProcess would still call into each library.
void exit_now(int code) {
  restore_console();
  ::TerminateProcess(::GetCurrentProcess(), code);
  std::abort();
}

}  // namespace twinbench::platform
