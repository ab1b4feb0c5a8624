#include "platform/python_libraries.hpp"

#include <algorithm>
#include <cstdlib>
#include <iterator>
#include <sstream>

#include "platform/add_once.hpp"
#include "platform/glob.hpp"
#include "platform/names.hpp"

namespace twinbench::platform {
namespace {

using Paths = std::vector<std::filesystem::path>;

Paths entries_of(const std::filesystem::path& folder) {
  Paths entries;
  std::error_code error;
  for (std::filesystem::directory_iterator at(folder, error), end; !error && at != end;
       at.increment(error))
    entries.push_back(at->path());
  std::ranges::sort(entries);
  return entries;
}

// A relative one would load code from wherever the command is given.
Paths paths_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream list(value == nullptr ? "" : value);
  Paths paths;
  for (std::string one; std::getline(list, one, kListSeparator);) {
    if (std::filesystem::path(one).is_absolute()) paths.emplace_back(one);
  }
  return paths;
}

Paths package_folders(const std::filesystem::path& near) {
  Paths prefixes = {near.parent_path().parent_path()}, folders = paths_in("PYTHONPATH");
  for (const char* variable : {"VIRTUAL_ENV", "CONDA_PREFIX"})
    std::ranges::copy(paths_in(variable), std::back_inserter(prefixes));
  for (const auto& programs : paths_in("PATH"))
    prefixes.push_back((programs / "..").lexically_normal());
  for (const auto& home : paths_in("HOME")) prefixes.push_back(home / ".local");
  for (const std::filesystem::path& prefix : prefixes) {
    add_once(folders, prefix / "Lib" / "site-packages");
    for (const std::filesystem::path& python : entries_of(prefix / "lib")) {
      if (!python.filename().u8string().starts_with(u8"python3")) continue;
      for (const char* packages : {"site-packages", "dist-packages"})
        add_once(folders, python / packages);
    }
  }
  return folders;
}

}  // namespace

Paths libraries_in(const std::filesystem::path& folder, const std::string& pattern) {
  Paths found = entries_of(folder);
  std::erase_if(found, [&](auto& one) { return !matches_glob(pattern, one.filename().string()); });
  return found;
}

Paths python_libraries(const std::string& name, const std::filesystem::path& near) {
  Paths found;
  for (const std::filesystem::path& packages : package_folders(near)) {
    Paths holders = entries_of(packages / "nvidia");
    holders.push_back(packages / "torch");  // on Windows it brings its own
    for (const std::filesystem::path& package : holders) {
      for (const char* folder : {"lib", "bin", "bin/x86_64"})
        std::ranges::copy(libraries_in(package / folder, name), std::back_inserter(found));
    }
  }
  return found;
}

}  // namespace twinbench::platform
