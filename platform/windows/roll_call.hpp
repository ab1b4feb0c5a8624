#pragma once

#include <cstdlib>
#include <optional>
#include <set>

#include "platform/windows/api.hpp"
#include "platform/windows/spawning.hpp"

// Loading the watcher into a process can fail unseen, and there are ways to start one that the
// watcher does not know. So each process answers once it has the watcher, and the job counts them
// all.
namespace twinbench::platform {

inline constexpr const char* kRollCallVariable = "TWINBENCH_ROLL_CALL";  // it names a semaphore

// For the watcher, once in a process.
inline void answer_roll_call() {
  const char* name = std::getenv(kRollCallVariable);
  if (name == nullptr) return;
  const Resource answers(::OpenSemaphoreA(SEMAPHORE_MODIFY_STATE, FALSE, name));
  if (answers) ::ReleaseSemaphore(answers.handle, 1, nullptr);
}

class RollCall {
 public:
  // Tells the program where to answer.
  explicit RollCall(Spawn& spawn);

  // Often, while the program runs: a process can be asked what it is only while it lives.
  void look_at(const Spawned& program);
  // Before the program is killed.
  bool misses_a_process(const Spawned& program);

 private:
  std::optional<Resource> answers_;  // none if no library is to be loaded
  std::size_t answered_ = 0;
  std::set<ULONG_PTR> seen_;
  std::size_t consoles_ = 0;  // the system's own processes for the program's windows
  bool met_32_bits_ = false;  // which CUDA's injection does not reach either
};

}  // namespace twinbench::platform
