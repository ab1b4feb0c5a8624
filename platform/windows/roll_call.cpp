#include "platform/windows/roll_call.hpp"

#include <array>
#include <climits>
#include <span>

#include "platform/glob.hpp"
#include "platform/names.hpp"
#include "platform/random_name.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench::platform {

RollCall::RollCall(Spawn& spawn) {
  if (!spawn.environment.contains(kPreloadVariable)) return;
  const std::string name = spawn.environment[kRollCallVariable] = "twinbench-" + random_name();
  answers_.emplace(::CreateSemaphoreA(nullptr, 0, LONG_MAX, name.c_str()));
}

void RollCall::look_at(const Spawned& program) {
  struct {
    DWORD assigned, listed;
    std::array<ULONG_PTR, 1024> numbers;
  } living{};
  ::QueryInformationJobObject(program.job(), JobObjectBasicProcessIdList, &living, sizeof living,
                              nullptr);
  for (const ULONG_PTR number : std::span(living.numbers).first(living.listed)) {
    if (seen_.contains(number)) continue;
    const Resource process(::OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, number));
    std::wstring path(1 << 15, L'\0');
    DWORD length = path.size();
    if (::QueryFullProcessImageNameW(process.handle, 0, path.data(), &length) == 0) continue;
    seen_.insert(number);
    if (matches_glob(R"(*\system32\conhost.exe)", narrow({path.data(), length}))) ++consoles_;
    met_32_bits_ |= is_32_bit(process.handle);
  }
}

bool RollCall::misses_a_process(const Spawned& program) {
  if (met_32_bits_ || !answers_) return met_32_bits_;
  // One that has only just been started gets a moment to answer.
  for (const Stopwatch clock;; ::Sleep(20)) {
    const auto accounts = program.accounts();
    look_at(program);
    while (::WaitForSingleObject(answers_->handle, 0) == WAIT_OBJECT_0) ++answered_;
    if (answered_ + consoles_ >= accounts.TotalProcesses) return false;
    if (accounts.ActiveProcesses == 0 || clock.seconds() > 1) return true;
  }
}

}  // namespace twinbench::platform
