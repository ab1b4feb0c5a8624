#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

// Whole files, and folders to put them in. Every error names the path and the cause. A failure to
// read is an InputError, and a failure to write, make or lock is an EnvironmentError.
namespace twinbench::platform {

// What the system keeps open or locked while a copy of its handle lives. No child inherits it.
struct Resource;
using Handle = std::shared_ptr<const Resource>;

// Refuses folders, pipes, devices and whatever is over the limit, and never waits for a writer.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes);
// The same, for a file that a user's editor may have saved: see decode_file.
std::string read_text(const std::filesystem::path& path, std::uint64_t max_bytes);

// Readers see the old file or the new one, never a part, even after a crash.
void replace_file(const std::filesystem::path& path, std::string_view content);
// For files that need not outlive a crash. Makes the folders above it.
void write_new_file(const std::filesystem::path& path, std::string_view content);
// Writes where the user asked: "-" is stdout, a pipe or a device is written into, and a file is
// replaced, behind a link too. A failure on stdout only marks std::cout, for main to report, so
// that it cannot cut short a command that has a verdict to give and a page to write.
void write_output(const std::filesystem::path& path, std::string_view content);

// Whether a few megabytes more would not fit, on the disk or under a quota or limit.
bool is_full(const std::filesystem::path& folder);
// Makes the folder, and waits until no other process holds its lock.
Handle lock_folder(const std::filesystem::path& folder);
// Where the user's programs keep what they can make again.
std::optional<std::filesystem::path> cache_folder();

// While it lives, only their owner may read the files and folders that this process makes. On
// Windows they take their folder's rights instead.
class OwnerOnly {
 public:
  OwnerOnly();
  OwnerOnly(const OwnerOnly&) = delete;
  OwnerOnly& operator=(const OwnerOnly&) = delete;
  ~OwnerOnly();

 private:
  unsigned before_;
};

// A file of zeros that lies in memory and takes only what is written. Its user's other processes
// can open it while its owner lives, and nothing of it stays, however that ends.
struct MemoryFile {
  explicit MemoryFile(std::uint64_t bytes);

  Handle handle;
  std::string path;
};

// A private temporary folder, removed with its owner. Making one also removes those that killed
// processes left behind.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();
  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  Handle lock_;  // tells other processes that the folder is in use
};

}  // namespace twinbench::platform
