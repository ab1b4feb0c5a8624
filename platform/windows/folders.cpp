// MinGW's own functions list the current folder in place of one whose path has over 260 letters.
// The linker sends std::filesystem here, by --wrap.

#include <dirent.h>

#include <cerrno>
#include <cwchar>
#include <memory>
#include <utility>

#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

struct Listing {
  HANDLE search = nullptr;
  WIN32_FIND_DATAW found{};
  bool is_at_start = true;
  _wdirent entry{};
};

int errno_of(DWORD cause) {
  if (cause == ERROR_PATH_NOT_FOUND || cause == ERROR_FILE_NOT_FOUND) return ENOENT;
  return cause == ERROR_ACCESS_DENIED ? EACCES : cause == ERROR_DIRECTORY ? ENOTDIR : EIO;
}

}  // namespace

extern "C" void* __wrap__wopendir(const wchar_t* folder) {
  auto listing = std::make_unique<Listing>();
  listing->search =
      ::FindFirstFileW((std::filesystem::path(folder) / L"*").c_str(), &listing->found);
  if (listing->search != INVALID_HANDLE_VALUE && *folder != L'\0') return listing.release();
  errno = *folder == L'\0' ? ENOENT : errno_of(::GetLastError());
  ::FindClose(listing->search);
  return nullptr;
}

extern "C" _wdirent* __wrap__wreaddir(void* opened) {
  Listing& listing = *static_cast<Listing*>(opened);
  if (!std::exchange(listing.is_at_start, false) &&
      ::FindNextFileW(listing.search, &listing.found) == 0) {
    errno = ::GetLastError() == ERROR_NO_MORE_FILES ? 0 : errno_of(::GetLastError());
    return nullptr;
  }
  listing.entry.d_namlen = std::wcslen(listing.found.cFileName);
  std::wmemcpy(listing.entry.d_name, listing.found.cFileName, listing.entry.d_namlen + 1);
  return &listing.entry;
}

extern "C" int __wrap__wclosedir(void* opened) {
  const std::unique_ptr<Listing> listing(static_cast<Listing*>(opened));
  return ::FindClose(listing->search) != 0 ? 0 : -1;
}

}  // namespace twinbench::platform
