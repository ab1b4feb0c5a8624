#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace twinbench::platform {

// The paths that are not folders, and the files with the extension (in any letter case) anywhere
// under those that are. Links are followed, and each file is listed once. A folder that cannot be
// read, or a path with no such file under it, adds a line to `problems`.
std::vector<std::filesystem::path> find_files(const std::vector<std::string>& paths,
                                              const std::string& extension,
                                              std::vector<std::string>& problems);

}  // namespace twinbench::platform
