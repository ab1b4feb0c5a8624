#include "platform/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

#include "platform/errors.hpp"
#include "platform/linux/descriptor.hpp"
#include "platform/system.hpp"

namespace twinbench::platform {
namespace {

constexpr std::string_view kScratchPrefix = "twinbench-scratch-";
constexpr int kOpenFolder = O_RDONLY | O_DIRECTORY | O_CLOEXEC;

EnvironmentError cannot(std::string_view action, const std::string& path, int cause = errno) {
  return EnvironmentError(fmt::format("cannot {} {}: {}", action, path, std::strerror(cause)));
}

bool write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

// The kernel drops a dead owner's lock, so a folder of ours that can be locked has no owner.
void remove_abandoned_scratch(const std::filesystem::path& parent) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(kScratchPrefix)) continue;
    const Resource folder(::open(entry->path().c_str(), kOpenFolder | O_NOFOLLOW));
    struct stat status {};
    if (::fstat(folder.number, &status) == 0 && status.st_uid == ::geteuid() &&
        ::flock(folder.number, LOCK_EX | LOCK_NB) == 0) {
      std::error_code ignored;
      std::filesystem::remove_all(entry->path(), ignored);
    }
  }
}

}  // namespace

void replace_file(const std::filesystem::path& path, std::string_view content) {
  // The suffix keeps collectors that read *.json or *.prom away from the unfinished file.
  const auto temporary =
      path.parent_path() / fmt::format(".twinbench-{:08x}.part", std::random_device()());
  const Resource file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.number >= 0 && write_all(file.number, content) && ::fdatasync(file.number) == 0 &&
      ::rename(temporary.c_str(), path.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  if (file.number >= 0) ::unlink(temporary.c_str());
  throw cannot("write", path, cause);
}

bool is_full(const std::filesystem::path& folder) {
  const Resource nameless(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  if (nameless.number >= 0 && write_all(nameless.number, std::string(4 << 20, 'x'))) return false;
  return errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
}

Handle lock_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  Handle lock = std::make_shared<Resource>(::open(folder.c_str(), kOpenFolder));
  while (lock->number < 0 || ::flock(lock->number, LOCK_EX) != 0) {
    if (errno != EINTR) throw cannot("lock", folder);
  }
  return lock;
}

std::optional<std::filesystem::path> cache_folder() {
  if (const auto cache = environment("XDG_CACHE_HOME")) return *cache;
  if (const auto home = environment("HOME")) return *home + "/.cache";
  return std::nullopt;
}

OwnerOnly::OwnerOnly() : before_(::umask(077)) {}

OwnerOnly::~OwnerOnly() {
  ::umask(before_);
}

MemoryFile::MemoryFile(std::uint64_t bytes)
    : handle(std::make_shared<Resource>(::memfd_create("twinbench", MFD_CLOEXEC))),
      path(fmt::format("/proc/{}/fd/{}", ::getpid(), handle->number)) {
  if (handle->number < 0 || ::fchmod(handle->number, 0600) != 0 ||
      ::ftruncate(handle->number, static_cast<off_t>(bytes)) != 0)
    throw cannot("make", "a file in memory");
}

ScratchFolder::ScratchFolder() {
  const std::filesystem::path parent = environment("TMPDIR").value_or("/tmp");
  remove_abandoned_scratch(parent);
  // Until it is locked, another process may take the folder for abandoned.
  do {
    std::string name = (parent / kScratchPrefix).string() + "XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) {
      throw EnvironmentError(fmt::format("cannot make a temporary folder in {}: {}; set TMPDIR",
                                         parent.string(), std::strerror(errno)));
    }
    path_ = name;
    lock_ = std::make_shared<Resource>(::open(name.c_str(), kOpenFolder));
    ::flock(lock_->number, LOCK_EX);  // a disk without locks is still good for scratch
  } while (!std::filesystem::exists(path_));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace twinbench::platform
