#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "platform/files.hpp"

// Trees of many and large files. Paths are plain strings, since a million may be held at once.
namespace twinbench::platform {

// Changes when a file is written to or replaced.
struct FileStamp {
  std::uint64_t size = 0;
  std::int64_t modified_ns = 0;
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  friend bool operator==(const FileStamp&, const FileStamp&) = default;
};

struct FileStatus {
  enum class Kind { file, folder, special };
  Kind kind = Kind::special;
  FileStamp stamp;
};

// These throw InputError with the path and the cause.
FileStatus status_of(const std::string& path);  // follows symbolic links
std::vector<std::string> sorted_names_in(const std::string& folder);
void require_readable(const std::string& path);
// Fills `to`, and throws if the file's stamp is no longer this one.
void read_part(const std::string& path, const FileStamp& stamp, std::uint64_t offset,
               std::span<char> to);

// A shell pattern, without regard to letter case.
bool matches_glob(const std::string& pattern, const std::string& name);

// For files that need not outlive a crash. Throws EnvironmentError.
void write_new_file(const std::filesystem::path& path, std::string_view content);
// Waits until no other process holds the lock of this folder. Throws EnvironmentError.
Descriptor lock_folder(const std::filesystem::path& folder);

}  // namespace twinbench::platform
