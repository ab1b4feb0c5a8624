#include "platform/windows/api.hpp"

#include <algorithm>
#include <array>

#include "platform/glob.hpp"

namespace twinbench::platform {

std::wstring widen(std::string_view text, UINT code_page) {
  std::wstring wide(text.size(), L'\0');
  wide.resize(
      ::MultiByteToWideChar(code_page, 0, text.data(), text.size(), wide.data(), wide.size()));
  return wide;
}

std::string narrow(std::wstring_view text) {
  std::string bytes(3 * text.size(), '\0');
  bytes.resize(::WideCharToMultiByte(CP_UTF8, 0, text.data(), text.size(), bytes.data(),
                                     bytes.size(), nullptr, nullptr));
  return bytes;
}

std::string error_text(DWORD cause) {
  std::array<wchar_t, 512> words{};
  ::FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, nullptr, cause, 0,
                   words.data(), words.size(), nullptr);
  const std::string text = narrow(words.data());
  return text.empty() ? "error " + std::to_string(cause)
                      : text.substr(0, text.find_last_not_of(". \r\n") + 1);
}

bool write_all(HANDLE file, std::string_view content) {
  for (DWORD written = 0; !content.empty(); content.remove_prefix(written)) {
    const DWORD part = std::min<std::size_t>(content.size(), 1 << 30);
    if (::WriteFile(file, content.data(), part, &written, nullptr) == 0) return false;
  }
  return true;
}

bool matches_glob(const std::string& pattern, const std::string& name) {
  return ::PathMatchSpecW(widen(name).c_str(), widen(pattern).c_str()) != 0;
}

std::vector<HMODULE> loaded_modules() {
  std::vector<HMODULE> modules(4096);
  DWORD bytes = 0;
  ::EnumProcessModules(::GetCurrentProcess(), modules.data(), modules.size() * sizeof(void*),
                       &bytes);
  modules.resize(std::min(modules.size(), bytes / sizeof(void*)));
  return modules;
}

std::filesystem::path path_of(HMODULE module) {
  std::wstring path(1 << 15, L'\0');
  path.resize(::GetModuleFileNameW(module, path.data(), path.size()));
  return path;
}

void* loaded_symbol(const std::string& pattern, const char* symbol) {
  for (HMODULE module : loaded_modules()) {
    void* found = symbol_in(module, symbol);
    if (found != nullptr && matches_glob(pattern, path_of(module).filename().string()))
      return found;
  }
  return nullptr;
}

// One that is named in full finds what it needs beside it.
HMODULE load_library(const std::string& library) {
  std::filesystem::path path = widen(library);
  return ::LoadLibraryExW(path.make_preferred().c_str(), nullptr,
                          path.is_absolute() ? LOAD_WITH_ALTERED_SEARCH_PATH : 0);
}

bool is_32_bit(HANDLE process) {
  BOOL is_emulated = FALSE;
  return ::IsWow64Process(process, &is_emulated) != 0 && is_emulated != 0;
}

// Kernel32 lies at the same address in every 64-bit process.
void inject(const PROCESS_INFORMATION& child, const std::wstring& library) {
  if (is_32_bit(child.hProcess)) return;
  const std::size_t bytes = (library.size() + 1) * sizeof(wchar_t);
  void* name = ::VirtualAllocEx(child.hProcess, nullptr, bytes, MEM_COMMIT, PAGE_READWRITE);
  const auto load =
      reinterpret_cast<PAPCFUNC>(symbol_in(::GetModuleHandleW(L"kernel32"), "LoadLibraryW"));
  if (::WriteProcessMemory(child.hProcess, name, library.c_str(), bytes, nullptr) != 0)
    ::QueueUserAPC(load, child.hThread, reinterpret_cast<ULONG_PTR>(name));
}

}  // namespace twinbench::platform
