// Linked into the OpenCL watcher alone. Windows has no preloading, so the watcher rewrites the
// tables through which a program reaches the loader, and those through which it starts other
// programs.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <optional>

#include "platform/guest.hpp"
#include "platform/names.hpp"
#include "platform/tripwires.hpp"
#include "platform/windows/api.hpp"
#include "platform/windows/roll_call.hpp"

namespace twinbench::platform {
namespace {

HMODULE own_module = nullptr;
std::map<std::string, void*, std::less<>>* hidden = nullptr;
std::map<void*, void*>* detours = nullptr;  // from the system's function to ours

template <class Part>
Part* part_of(HMODULE module, std::uint64_t offset) {
  return reinterpret_cast<Part*>(reinterpret_cast<char*>(module) + offset);
}

const IMAGE_OPTIONAL_HEADER64& header_of(HMODULE module) {
  return part_of<IMAGE_NT_HEADERS64>(module, part_of<IMAGE_DOS_HEADER>(module, 0)->e_lfanew)
      ->OptionalHeader;
}

template <class Word>
void overwrite(Word* place, Word value) {
  DWORD before = 0;
  if (::VirtualProtect(static_cast<void*>(place), sizeof value, PAGE_EXECUTE_READWRITE, &before) ==
      0)
    return;
  *place = value;
  ::VirtualProtect(static_cast<void*>(place), sizeof value, before, &before);
}

// By name, the entries that hold each function's distance from the module.
std::map<std::string, DWORD*> exports_of(HMODULE module) {
  const auto& table = *part_of<IMAGE_EXPORT_DIRECTORY>(
      module, header_of(module).DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT].VirtualAddress);
  std::map<std::string, DWORD*> entries;
  for (DWORD at = 0; at < table.NumberOfNames; ++at) {
    entries[part_of<char>(module, part_of<DWORD>(module, table.AddressOfNames)[at])] =
        part_of<DWORD>(module, table.AddressOfFunctions) +
        part_of<WORD>(module, table.AddressOfNameOrdinals)[at];
  }
  return entries;
}

// An entry reaches only 4 GiB past its module, so jumps to the watcher are put there.
char* room_after(HMODULE module) {
  constexpr std::uint64_t kStep = 1 << 16;
  void* room = nullptr;
  for (std::uint64_t offset = header_of(module).SizeOfImage / kStep * kStep + kStep;
       room == nullptr && offset < (std::uint64_t{1} << 32) - kStep; offset += kStep)
    room = ::VirtualAlloc(part_of<char>(module, offset), kStep, MEM_RESERVE | MEM_COMMIT,
                          PAGE_EXECUTE_READWRITE);
  return static_cast<char*>(room);
}

// For modules that are loaded later, and for GetProcAddress.
void stand_in(HMODULE module, const std::map<std::string, void*>& own) {
  char* jump = room_after(module);
  for (const auto& [name, entry] : exports_of(module)) {
    const auto ours = own.find(name);
    if (ours == own.end()) continue;
    (*detours)[(*hidden)[name] = symbol_in(module, name.c_str())] = ours->second;
    if (jump == nullptr) continue;
    constexpr std::array<unsigned char, 6> kJumpToNextWord = {0xFF, 0x25};
    std::memcpy(jump, kJumpToNextWord.data(), kJumpToNextWord.size());
    std::memcpy(jump + kJumpToNextWord.size(), static_cast<const void*>(&ours->second),
                sizeof(void*));
    overwrite<DWORD>(entry, jump - part_of<char>(module, 0));
    jump += 16;
  }
}

// For those that are there already.
void redirect_imports(HMODULE module) {
  const DWORD table = header_of(module).DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
  for (auto* one = part_of<IMAGE_IMPORT_DESCRIPTOR>(module, table); table != 0 && one->Name != 0;
       ++one) {
    for (auto** slot = part_of<void*>(module, one->FirstThunk); *slot != nullptr; ++slot) {
      if (const auto ours = detours->find(*slot); ours != detours->end())
        overwrite(slot, ours->second);
    }
  }
}

template <auto kCreate, class Letter, class Start>
BOOL WINAPI create_watched(const Letter* program, Letter* line, SECURITY_ATTRIBUTES* of_process,
                           SECURITY_ATTRIBUTES* of_thread, BOOL inherits, DWORD flags,
                           void* variables, const Letter* folder, Start* start,
                           PROCESS_INFORMATION* child) {
  if (kCreate(program, line, of_process, of_thread, inherits, flags | CREATE_SUSPENDED, variables,
              folder, start, child) == 0)
    return FALSE;
  inject(*child, path_of(own_module));
  if ((flags & CREATE_SUSPENDED) == 0) ::ResumeThread(child->hThread);
  return TRUE;
}

// The system reads what a program writes out, and behind a tripwire it would fail and trip nothing.
BOOL WINAPI write_watched(HANDLE file, const void* bytes, DWORD size, DWORD* written,
                          OVERLAPPED* pending) {
  std::optional<TripwiresLifted> lifted;
  if (touch(bytes, size)) lifted.emplace();
  return ::WriteFile(file, bytes, size, written, pending);
}

void take_place(HMODULE self) {
  own_module = self;
  hidden = new std::map<std::string, void*, std::less<>>;
  detours = new std::map<void*, void*>;
  std::map<std::string, void*> own;
  for (const auto& [name, entry] : exports_of(self)) own[name] = part_of<void>(self, *entry);
  HMODULE loader = ::GetModuleHandleA(kOpenClLoader);
  stand_in(loader, own);
  own = {{"CreateProcessA",
          reinterpret_cast<void*>(&create_watched<CreateProcessA, char, STARTUPINFOA>)},
         {"CreateProcessW",
          reinterpret_cast<void*>(&create_watched<CreateProcessW, wchar_t, STARTUPINFOW>)},
         {"WriteFile", reinterpret_cast<void*>(&write_watched)}};
  HMODULE kernel32 = ::GetModuleHandleW(L"kernel32"),
          kernelbase = ::GetModuleHandleW(L"kernelbase");
  stand_in(kernel32, own);
  // The C library goes to the module beneath.
  for (const auto& [name, ours] : own) (*detours)[symbol_in(kernelbase, name.c_str())] = ours;
  for (HMODULE module : loaded_modules()) {
    if (module != self && module != loader && module != kernel32 && module != kernelbase)
      redirect_imports(module);
  }
}

}  // namespace

void* hidden_symbol(const char* name) {
  const auto found = hidden->find(std::string_view(name));
  return found != hidden->end() ? found->second : guest_symbol(kOpenClLoader, name);
}

extern "C" BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void* /*unused*/) {
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
  take_place(self);
  answer_roll_call();
  return TRUE;
}

}  // namespace twinbench::platform
