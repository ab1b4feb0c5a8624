#pragma once

// The others need this one first.
#include <windows.h>
// clang-format off
#include <psapi.h>
#include <shellapi.h>
#include <shlobj.h>
#include <shlwapi.h>
// clang-format on

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#undef near
#undef far

// Windows' interface, and what every use of it needs.
namespace twinbench::platform {

// A handle that is closed with its owner. A channel has a second.
struct Resource {
  explicit Resource(HANDLE opened, HANDLE other = nullptr)
      : handle(opened == INVALID_HANDLE_VALUE ? nullptr : opened), second(other) {}
  Resource(const Resource&) = delete;
  Resource& operator=(const Resource&) = delete;
  ~Resource() {
    const DWORD cause = ::GetLastError();
    for (HANDLE one : {handle, second}) {
      if (one != nullptr) ::CloseHandle(one);
    }
    ::SetLastError(cause);
  }
  explicit operator bool() const { return handle != nullptr; }

  HANDLE handle;
  mutable HANDLE second;
};

std::wstring widen(std::string_view text, UINT code_page = CP_UTF8);
std::string narrow(std::wstring_view text);
std::string error_text(DWORD cause = ::GetLastError());

// Others may meanwhile do anything with the file, as on Linux.
inline HANDLE open_file(const std::wstring& path, DWORD access, DWORD disposition = OPEN_EXISTING,
                        DWORD flags = FILE_FLAG_BACKUP_SEMANTICS) {
  return ::CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                       nullptr, disposition, flags, nullptr);
}
bool write_all(HANDLE file, std::string_view content);

std::vector<HMODULE> loaded_modules();
std::filesystem::path path_of(HMODULE module);
// The first whose file's name matches a shell pattern, and that has the symbol.
void* loaded_symbol(const std::string& pattern, const char* symbol);
HMODULE load_library(const std::string& library);
inline void* symbol_in(HMODULE module, const char* symbol) {
  return module == nullptr ? nullptr : reinterpret_cast<void*>(::GetProcAddress(module, symbol));
}

bool is_32_bit(HANDLE process);
// Asks a process that is still suspended to load the library before it runs any code of its own.
// Only a RollCall tells whether it did.
void inject(const PROCESS_INFORMATION& child, const std::wstring& library);

}  // namespace twinbench::platform
