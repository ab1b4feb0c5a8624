#include "platform/files.hpp"

#include <fmt/format.h>

#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "platform/random_name.hpp"
#include "platform/system.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

constexpr std::string_view kScratchPrefix = "twinbench-scratch-";

EnvironmentError cannot(std::string_view action, const std::filesystem::path& path,
                        DWORD cause = ::GetLastError()) {
  return EnvironmentError(
      fmt::format("cannot {} {}: {}", action, path.string(), error_text(cause)));
}

// Windows locks no folders. Only one process can make a pipe of a name, and it goes with its maker.
Handle try_lock(const std::string& name) {
  const std::wstring pipe = LR"(\\.\pipe\twinbench-lock-)" + widen(digest_of(name));
  return std::make_shared<Resource>(
      ::CreateNamedPipeW(pipe.c_str(), PIPE_ACCESS_INBOUND | FILE_FLAG_FIRST_PIPE_INSTANCE,
                         PIPE_REJECT_REMOTE_CLIENTS, 1, 0, 0, 0, nullptr));
}

// It fails while another has the file open, as a virus scanner has each new one for a moment.
bool move_over(const std::filesystem::path& from, const std::filesystem::path& to) {
  for (int tries = 0; ::MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) == 0;
       ++tries) {
    if (tries == 100) return false;
    ::Sleep(20);
  }
  return true;
}

}  // namespace

void replace_file(const std::filesystem::path& path, std::string_view content) {
  const auto temporary = path.parent_path() / fmt::format(".twinbench-{}.part", random_name());
  const auto write = [&] {
    const Resource file(open_file(temporary, GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_NORMAL));
    return file && write_all(file.handle, content) && ::FlushFileBuffers(file.handle) != 0;
  };
  if (write() && move_over(temporary, path)) return;
  const DWORD cause = ::GetLastError();
  ::DeleteFileW(temporary.c_str());
  throw cannot("write", path, cause);
}

bool is_full(const std::filesystem::path& folder) {
  ULARGE_INTEGER left{};
  return ::GetDiskFreeSpaceExW(folder.c_str(), &left, nullptr, nullptr) != 0 &&
         left.QuadPart < (4 << 20);
}

Handle lock_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  const Resource opened(open_file(folder, 0));
  BY_HANDLE_FILE_INFORMATION about{};
  if (!opened || ::GetFileInformationByHandle(opened.handle, &about) == 0)
    throw cannot("lock", folder);
  if ((about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) == 0)
    throw cannot("lock", folder, ERROR_DIRECTORY);
  for (;; ::Sleep(20)) {
    Handle lock = try_lock(fmt::format("{} {} {}", about.dwVolumeSerialNumber, about.nFileIndexHigh,
                                       about.nFileIndexLow));
    if (*lock) return lock;
    if (::GetLastError() != ERROR_ACCESS_DENIED && ::GetLastError() != ERROR_PIPE_BUSY)
      throw cannot("lock", folder);
  }
}

std::optional<std::filesystem::path> cache_folder() {
  return environment("LOCALAPPDATA");
}

OwnerOnly::OwnerOnly() : before_(0) {}

OwnerOnly::~OwnerOnly() {}  // Windows has no mask to put back

MemoryFile::MemoryFile(std::uint64_t bytes)
    : path((std::filesystem::temp_directory_path() / ("twinbench-" + random_name())).string()) {
  handle =
      std::make_shared<Resource>(open_file(widen(path), GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                                           FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE));
  constexpr DWORD kSetSparse = 0x900C4;
  DWORD unused = 0;
  ::DeviceIoControl(handle->handle, kSetSparse, nullptr, 0, nullptr, 0, &unused, nullptr);
  if (::SetFilePointerEx(handle->handle, {.QuadPart = static_cast<LONGLONG>(bytes)}, nullptr,
                         FILE_BEGIN) == 0 ||
      ::SetEndOfFile(handle->handle) == 0)
    throw cannot("make", path);
}

ScratchFolder::ScratchFolder() {
  const std::filesystem::path parent = std::filesystem::temp_directory_path();
  std::error_code error, ignored;
  for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    const std::string name = narrow(entry->path().filename().native());
    if (name.starts_with(kScratchPrefix) && *try_lock(name))
      std::filesystem::remove_all(entry->path(), ignored);
  }
  const std::string name = std::string(kScratchPrefix) + random_name();
  lock_ = try_lock(name);
  path_ = parent / name;
  if (::CreateDirectoryW(path_.c_str(), nullptr) == 0) {
    throw EnvironmentError(fmt::format("cannot make a temporary folder in {}: {}; set TEMP",
                                       parent.string(), error_text()));
  }
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace twinbench::platform
