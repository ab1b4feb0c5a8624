#include "platform/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <ctime>
#include <random>
#include <utility>

#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "platform/system.hpp"

namespace twinbench::platform {
namespace {

constexpr std::string_view kScratchPrefix = "twinbench-scratch-";

bool write_all(int file, std::string_view content) {
  while (!content.empty()) {
    const ssize_t written = ::write(file, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content.remove_prefix(written);
  }
  return true;
}

Descriptor open_folder(const std::filesystem::path& path) {
  return Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

void remove_abandoned_scratch(const std::filesystem::path& parent) {
  constexpr std::time_t kSecondsToTakeTheLock = 60;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(kScratchPrefix)) continue;
    const Descriptor folder = open_folder(entry->path());
    struct stat status {};
    if (::fstat(folder.get(), &status) == 0 && status.st_uid == ::geteuid() &&
        std::time(nullptr) - status.st_mtime > kSecondsToTakeTheLock &&
        ::flock(folder.get(), LOCK_EX | LOCK_NB) == 0) {
      std::error_code ignored;
      std::filesystem::remove_all(entry->path(), ignored);
    }
  }
}

}  // namespace

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
  std::swap(number_, other.number_);
  return *this;
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  const auto refuse = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", path.string(), cause));
  };
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  struct stat status {};
  if (file.get() < 0 || ::fstat(file.get(), &status) != 0) throw refuse(std::strerror(errno));
  if (S_ISDIR(status.st_mode)) throw refuse("is a folder, not a file");
  if (!S_ISREG(status.st_mode)) throw refuse("is not a regular file");

  std::string content;
  std::string block(1 << 16, '\0');
  for (;;) {
    if (std::max<std::uint64_t>(status.st_size, content.size()) > max_bytes) {
      throw refuse(fmt::format("is larger than the limit of {}", format_bytes(max_bytes)));
    }
    const ssize_t count = ::read(file.get(), block.data(), block.size());
    if (count == 0) return content;
    if (count < 0 && errno != EINTR) throw refuse(std::strerror(errno));
    if (count > 0) content.append(block, 0, count);
  }
}

void replace_file(const std::filesystem::path& path, std::string_view content) {
  // The suffix keeps collectors that read *.json or *.prom away from the unfinished file.
  const auto temporary =
      path.parent_path() / fmt::format(".twinbench-{:08x}.part", std::random_device()());
  const Descriptor file(::open(temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (file.get() >= 0 && write_all(file.get(), content) && ::fdatasync(file.get()) == 0 &&
      ::rename(temporary.c_str(), path.c_str()) == 0) {
    return;
  }
  const std::string cause = std::strerror(errno);
  if (file.get() >= 0) ::unlink(temporary.c_str());
  throw EnvironmentError(fmt::format("cannot write {}: {}", path.string(), cause));
}

bool is_full(const std::filesystem::path& folder) {
  const Descriptor nameless(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  if (nameless.get() >= 0 && write_all(nameless.get(), std::string(4 << 20, 'x'))) return false;
  return errno == ENOSPC || errno == EDQUOT || errno == EFBIG;
}

std::optional<std::filesystem::path> cache_folder() {
  if (const auto cache = environment("XDG_CACHE_HOME")) return *cache;
  if (const auto home = environment("HOME")) return *home + "/.cache";
  return std::nullopt;
}

ScratchFolder::ScratchFolder() {
  const std::filesystem::path parent = environment("TMPDIR").value_or("/tmp");
  remove_abandoned_scratch(parent);
  std::string name = (parent / kScratchPrefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) {
    throw EnvironmentError(fmt::format("cannot make a temporary folder in {}: {}; set TMPDIR",
                                       parent.string(), std::strerror(errno)));
  }
  path_ = name;
  lock_ = open_folder(path_);
  ::flock(lock_.get(), LOCK_EX);
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace twinbench::platform
