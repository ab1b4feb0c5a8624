#include "platform/input_files.hpp"

#include <dirent.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <fnmatch.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <memory>

#include "platform/errors.hpp"

namespace twinbench::platform {
namespace {

InputError unreadable(const std::string& path) {
  const char* cause = errno == ELOOP ? "symbolic links form a loop" : std::strerror(errno);
  return InputError(fmt::format("{}: {}", path, cause));
}

FileStamp stamp_of(const struct stat& status) {
  constexpr std::int64_t kNanoseconds = 1'000'000'000;
  return {static_cast<std::uint64_t>(status.st_size),
          status.st_mtim.tv_sec * kNanoseconds + status.st_mtim.tv_nsec, status.st_dev,
          status.st_ino};
}

struct CloseFolder {
  void operator()(DIR* folder) const { ::closedir(folder); }
};

}  // namespace

FileStatus status_of(const std::string& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno == ENOENT && ::lstat(path.c_str(), &status) == 0) {
      throw InputError(fmt::format("{}: is a symbolic link to something that is not there", path));
    }
    throw unreadable(path);
  }
  using enum FileStatus::Kind;
  return {S_ISREG(status.st_mode)   ? file
          : S_ISDIR(status.st_mode) ? folder
                                    : special,
          stamp_of(status)};
}

std::vector<std::string> sorted_names_in(const std::string& folder) {
  const std::unique_ptr<DIR, CloseFolder> entries(::opendir(folder.c_str()));
  if (!entries) throw unreadable(folder);
  std::vector<std::string> names;
  for (errno = 0; const dirent* entry = ::readdir(entries.get()); errno = 0) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  if (errno != 0) throw unreadable(folder);
  std::ranges::sort(names);
  return names;
}

void require_readable(const std::string& path) {
  if (::access(path.c_str(), R_OK) != 0) throw unreadable(path);
}

void read_part(const std::string& path, const FileStamp& stamp, std::uint64_t offset,
               std::span<char> to) {
  // Without O_NONBLOCK, a named pipe put in the file's place would block.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (file.get() < 0) throw unreadable(path);
  while (!to.empty()) {
    const ssize_t count = ::pread(file.get(), to.data(), to.size(), static_cast<off_t>(offset));
    if (count == 0) break;
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw unreadable(path);
    to = to.subspan(count);
    offset += count;
  }
  struct stat status {};
  if (::fstat(file.get(), &status) != 0) throw unreadable(path);
  if (!to.empty() || stamp_of(status) != stamp) {
    throw InputError(fmt::format("{}: changed during the run", path));
  }
}

bool matches_glob(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD) == 0;
}

void write_new_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code ignored;  // opening the file then fails, with the cause
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary);
  file.write(content.data(), static_cast<std::streamsize>(content.size()));
  file.close();
  if (!file) {
    throw EnvironmentError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
  }
}

Descriptor lock_folder(const std::filesystem::path& folder) {
  std::error_code ignored;
  std::filesystem::create_directories(folder, ignored);
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  while (lock.get() < 0 || ::flock(lock.get(), LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    throw EnvironmentError(
        fmt::format("cannot lock {}: {}", folder.string(), std::strerror(errno)));
  }
  return lock;
}

}  // namespace twinbench::platform
