#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "backends/device.hpp"

namespace twinbench::opencl {

// One compiled program's place in the cache on disk. A cache that is damaged, missing or
// unwritable costs a compilation and nothing else.
class CachedProgram {
 public:
  CachedProgram(const DeviceInfo& device, const std::string& source);

  bool enabled() const { return !path_.empty(); }
  bool exists() const;
  std::optional<std::string> load() const;
  void store(const std::string& binary) const;

 private:
  std::string seal(std::string_view binary) const;

  std::string key_;
  std::filesystem::path path_;
};

// Removes what is cached for devices of this name. Loads no driver.
void forget_programs(const std::string& device_name);

}  // namespace twinbench::opencl
