#include "platform/input_files.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/quantities.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

InputError unreadable(const std::string& path) {
  const std::string cause = error_text();
  const bool has_wildcard =
      path.find_first_of("*?", path.starts_with(R"(\\?\)") ? 4 : 0) != std::string::npos;
  return InputError(
      fmt::format("{}: {}{}", path, cause,
                  has_wildcard ? "; wildcards are not expanded here, so name the folder" : ""));
}

std::uint64_t joined(DWORD high, DWORD low) {
  return std::uint64_t{high} << 32 | low;
}

FileStatus status_of_opened(const Resource& file, const std::string& path) {
  if (!file) throw unreadable(path);
  if (::GetFileType(file.handle) != FILE_TYPE_DISK) return {};
  BY_HANDLE_FILE_INFORMATION about{};
  if (::GetFileInformationByHandle(file.handle, &about) == 0) throw unreadable(path);
  constexpr std::int64_t kTicksBefore1970 = 116'444'736'000'000'000;
  const std::int64_t ticks =
      joined(about.ftLastWriteTime.dwHighDateTime, about.ftLastWriteTime.dwLowDateTime);
  const bool is_folder = (about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
  return {is_folder ? FileStatus::Kind::folder : FileStatus::Kind::file,
          {{about.dwVolumeSerialNumber, joined(about.nFileIndexHigh, about.nFileIndexLow)},
           joined(about.nFileSizeHigh, about.nFileSizeLow),
           std::max<std::int64_t>(ticks - kTicksBefore1970, 0) * 100}};
}

// Returns the bytes that there were.
std::size_t read_at(const Resource& file, const std::string& path, std::uint64_t offset,
                    std::span<char> to) {
  ::SetFilePointerEx(file.handle, {.QuadPart = static_cast<LONGLONG>(offset)}, nullptr, FILE_BEGIN);
  std::size_t done = 0;
  for (DWORD count = 1; count > 0 && done < to.size(); done += count) {
    const DWORD part = std::min<std::size_t>(to.size() - done, 1 << 30);
    if (::ReadFile(file.handle, &to[done], part, &count, nullptr) == 0) throw unreadable(path);
  }
  return done;
}

}  // namespace

FileStatus status_of(const std::string& path) {
  return status_of_opened(Resource(open_file(widen(path), FILE_READ_ATTRIBUTES)), path);
}

void require_readable(const std::string& path) {
  if (!Resource(open_file(widen(path), GENERIC_READ))) throw unreadable(path);
}

std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes) {
  const std::string name = path.string();
  const Resource file(open_file(path, GENERIC_READ));
  const auto [kind, stamp] = status_of_opened(file, name);
  if (kind == FileStatus::Kind::folder) throw InputError(name + ": is a folder, not a file");
  if (kind != FileStatus::Kind::file) throw InputError(name + ": is not a regular file");
  if (stamp.size > max_bytes)
    throw InputError(name + ": is larger than the limit of " + format_bytes(max_bytes));
  std::string content(stamp.size, '\0');
  content.resize(read_at(file, name, 0, content));
  return content;
}

void read_part(const std::string& path, const FileStamp& stamp, std::uint64_t offset,
               std::span<char> to) {
  const Resource file(open_file(widen(path), GENERIC_READ));
  if (!file) throw unreadable(path);
  // After the read, so that a write during it is seen too.
  if (read_at(file, path, offset, to) < to.size() || status_of_opened(file, path).stamp != stamp)
    throw InputError(fmt::format("{}: changed during the run", path));
}

}  // namespace twinbench::platform
