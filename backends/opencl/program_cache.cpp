#include "backends/opencl/program_cache.hpp"

#include <fmt/format.h>

#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/system.hpp"

namespace twinbench::opencl {
namespace {

constexpr std::size_t kSealBytes = 16;
constexpr std::uint64_t kMostProgramBytes = 256 << 20;

std::filesystem::path cache_folder() {
  if (const auto chosen = platform::environment("TWINBENCH_CACHE")) {
    return *chosen == "off" ? "" : *chosen;
  }
  const auto cache = platform::cache_folder();
  return cache ? *cache / "twinbench" : "";
}

std::string file_prefix(const std::string& device_name) {
  return platform::digest_of(device_name) + '-';
}

}  // namespace

void forget_programs(const std::string& device_name) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(cache_folder(), error), end;
       !error && entry != end; entry.increment(error)) {
    if (!entry->path().filename().string().starts_with(file_prefix(device_name))) continue;
    std::error_code ignored;
    std::filesystem::remove(entry->path(), ignored);
  }
}

CachedProgram::CachedProgram(const DeviceInfo& device, const std::string& source)
    : key_(fmt::format("{}\n{}\n{}\n{}\n{}", device.name, device.platform, device.driver,
                       device.max_group_size, source)) {
  if (const auto folder = cache_folder(); !folder.empty()) {
    path_ = folder / (file_prefix(device.name) + platform::digest_of(key_) + ".bin");
  }
}

// Drivers crash on damaged binaries, so a file starts with a digest of its key and content.
std::string CachedProgram::seal(std::string_view binary) const {
  return platform::digest_of(key_ + std::string(binary));
}

bool CachedProgram::exists() const {
  std::error_code ignored;
  return std::filesystem::exists(path_, ignored);
}

std::optional<std::string> CachedProgram::load() const {
  if (!enabled()) return std::nullopt;
  try {
    const std::string file = platform::read_file(path_, kMostProgramBytes);
    if (file.size() <= kSealBytes) return std::nullopt;
    std::string binary = file.substr(kSealBytes);
    if (!file.starts_with(seal(binary))) return std::nullopt;
    return binary;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CachedProgram::store(const std::string& binary) const {
  std::error_code ignored;
  std::filesystem::create_directories(path_.parent_path(), ignored);
  try {
    platform::replace_file(path_, seal(binary) + binary);
  } catch (const EnvironmentError&) {
    return;  // the next run compiles again
  }
}

}  // namespace twinbench::opencl
