#include "platform/traps.hpp"

#include <execinfo.h>
#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <utility>

#include "platform/tripwires.hpp"

namespace twinbench::platform {
namespace {

struct sigaction earlier_on_fault, earlier_on_step;

void pass_on(const struct sigaction& earlier, int signal, siginfo_t* info, void* context) {
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    ::signal(signal, SIG_DFL);
    ::raise(signal);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, info, context);
  } else {
    earlier.sa_handler(signal);
  }
}

void on_fault(int signal, siginfo_t* info, void* context) {
  if (!take_fault(reinterpret_cast<std::uintptr_t>(info->si_addr), context))
    pass_on(earlier_on_fault, signal, info, context);
}

void on_step(int signal, siginfo_t* info, void* context) {
  if (!take_step(context)) pass_on(earlier_on_step, signal, info, context);
}

// The program or its driver may have put a handler of its own in place since.
void take_signal(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction& earlier) {
  struct sigaction own {
  }, found{};
  own.sa_sigaction = handler;
  own.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  ::sigaction(signal, &own, &found);
  if (found.sa_sigaction != handler) earlier = found;
}

}  // namespace

std::size_t page_bytes() {
  return ::getpagesize();
}

void lock_pages(void* start, std::size_t bytes, bool locked) {
  ::mprotect(start, bytes, locked ? PROT_NONE : PROT_READ | PROT_WRITE);
}

// A wire may lie on the thread's own stack.
void prepare_thread() {
  constexpr std::size_t kStackBytes = 128 << 10;
  thread_local bool is_prepared = false;
  stack_t stack{};
  if (std::exchange(is_prepared, true) || ::sigaltstack(nullptr, &stack) != 0) return;
  if (stack.ss_flags == SS_DISABLE) {
    stack = {.ss_sp = map_pages(kStackBytes), .ss_size = kStackBytes};
    ::sigaltstack(&stack, nullptr);
  }
  void* frame = nullptr;
  ::backtrace(&frame, 1);  // its first call loads a library, which no handler may
}

void set_traps() {
  take_signal(SIGSEGV, on_fault, earlier_on_fault);
  take_signal(SIGTRAP, on_step, earlier_on_step);
}

// The handlers use the thread's own variables, which lie just above its stack.
bool traps_need(std::uintptr_t first, std::uintptr_t end) {
  const auto holds = [&](std::uintptr_t address) { return first <= address && address < end; };
  return holds(reinterpret_cast<std::uintptr_t>(&errno)) || holds(::pthread_self());
}

bool single_step([[maybe_unused]] void* context, [[maybe_unused]] bool on) {
#ifdef __x86_64__
  constexpr greg_t kTrapFlag = 0x100;
  greg_t& flags = static_cast<ucontext_t*>(context)->uc_mcontext.gregs[REG_EFL];
  return (std::exchange(flags, on ? flags | kTrapFlag : flags & ~kTrapFlag) & kTrapFlag) != 0 || on;
#else
  return false;
#endif
}

char* map_pages(std::size_t bytes) {
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<char*>(start);
}

void clear_pages(char* start, std::size_t bytes) {
  ::madvise(start, bytes, MADV_DONTNEED);
}

bool is_mapped(const void* start, std::size_t bytes) {
  const std::size_t before = reinterpret_cast<std::uintptr_t>(start) % page_bytes();
  return ::msync(const_cast<char*>(static_cast<const char*>(start)) - before, before + bytes,
                 MS_ASYNC) == 0 ||
         errno != ENOMEM;
}

}  // namespace twinbench::platform
