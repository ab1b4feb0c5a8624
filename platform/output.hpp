#pragma once

#include <filesystem>
#include <string_view>

namespace twinbench::platform {

// Writes where the user asked: "-" is stdout, a pipe or a device is written into, and a file is
// replaced atomically, behind a link too. Throws EnvironmentError.
void write_output(const std::filesystem::path& path, std::string_view content);

}  // namespace twinbench::platform
