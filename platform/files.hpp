#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace twinbench::platform {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept;
  Descriptor& operator=(Descriptor&& other) noexcept;
  ~Descriptor();
  int get() const { return number_; }

 private:
  int number_;
};

// The whole of a regular file. Throws InputError if it is unreadable, special or over the limit.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes);

// Readers see the old file or the new one, never a part. Throws EnvironmentError.
void replace_file(const std::filesystem::path& path, std::string_view content);

// Whether a few megabytes more would not fit, on the disk or under a quota or limit.
bool is_full(const std::filesystem::path& folder);

// Where the user's programs keep what they can make again.
std::optional<std::filesystem::path> cache_folder();

// A private folder under $TMPDIR, removed with its owner. Making one also removes those that
// killed processes left behind.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Descriptor lock_;
};

}  // namespace twinbench::platform
