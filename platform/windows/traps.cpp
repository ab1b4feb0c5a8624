#include "platform/traps.hpp"

#include <utility>

#include "platform/tripwires.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

LONG WINAPI on_exception(EXCEPTION_POINTERS* exception) {
  const EXCEPTION_RECORD& record = *exception->ExceptionRecord;
  const bool is_taken =
      record.ExceptionCode == EXCEPTION_ACCESS_VIOLATION
          ? take_fault(record.ExceptionInformation[1], exception->ContextRecord)
          : record.ExceptionCode == EXCEPTION_SINGLE_STEP && take_step(exception->ContextRecord);
  return is_taken ? EXCEPTION_CONTINUE_EXECUTION : EXCEPTION_CONTINUE_SEARCH;
}

}  // namespace

std::size_t page_bytes() {
  return 4096;
}

void lock_pages(void* start, std::size_t bytes, bool locked) {
  DWORD before = 0;
  ::VirtualProtect(start, bytes, locked ? PAGE_NOACCESS : PAGE_READWRITE, &before);
}

void prepare_thread() {}

void set_traps() {
  [[maybe_unused]] static void* const kOnce = ::AddVectoredExceptionHandler(1, on_exception);
}

// Exceptions are delivered on the thread's own stack.
bool traps_need(std::uintptr_t first, std::uintptr_t end) {
  ULONG_PTR low = 0, high = 0;
  ::GetCurrentThreadStackLimits(&low, &high);
  return first < end && first < high && low < end;
}

// Windows clears the flag before it tells of the step.
bool single_step(void* context, bool on) {
  constexpr DWORD kTrapFlag = 0x100;
  if (on) static_cast<CONTEXT*>(context)->EFlags |= kTrapFlag;
  return true;
}

char* map_pages(std::size_t bytes) {
  return static_cast<char*>(
      ::VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void clear_pages(char* start, std::size_t bytes) {
  if (bytes > 0 && ::VirtualFree(start, bytes, MEM_DECOMMIT) != 0)
    ::VirtualAlloc(start, bytes, MEM_COMMIT, PAGE_READWRITE);
}

bool is_mapped(const void* start, std::size_t bytes) {
  MEMORY_BASIC_INFORMATION region{};
  for (const char* at = static_cast<const char*>(start);
       at < static_cast<const char*>(start) + bytes;
       at = static_cast<const char*>(region.BaseAddress) + region.RegionSize) {
    if (::VirtualQuery(at, &region, sizeof region) == 0 || region.State != MEM_COMMIT) return false;
  }
  return true;
}

}  // namespace twinbench::platform
