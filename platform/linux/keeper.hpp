#pragma once

#include <sys/resource.h>
#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <map>

// The process between this one and a user's program. It adopts whatever the program leaves, so that
// all of that can be ended and nothing else, also after this process was killed.
namespace twinbench::platform {

// What the keeper writes to its socket when the program ends.
struct ProgramEnd {
  int status = 0;
  rusage usage{};
};

// In a fresh child. `become_program` runs in a child of that, and does not return. Once the
// socket's other end is shut, the keeper ends all that is below it, and then itself.
[[noreturn]] void become_keeper(int socket, const std::function<void()>& become_program,
                                const std::function<void()>& once_started);

// With the clock ticks that each has computed for.
std::map<pid_t, std::uint64_t> descendants_of(pid_t keeper);

// Whether the processes below the keeper compute, over some tenths of a second.
bool computes_below(pid_t keeper);

}  // namespace twinbench::platform
