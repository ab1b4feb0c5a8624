#include "platform/file_search.hpp"

#include <fmt/format.h>
#include <strings.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <map>

namespace twinbench::platform {
namespace {

struct FileSearch {
  const std::string& extension;
  std::vector<std::string>& problems;
  std::vector<std::filesystem::path> files;
  std::map<std::pair<dev_t, ino_t>, bool> visited;

  // Returns whether it came to a file or a problem.
  bool visit(const std::filesystem::path& path, bool named) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return report(path, std::strerror(errno));
    const bool is_folder = S_ISDIR(status.st_mode);
    if (!is_folder && !named && ::strcasecmp(path.extension().c_str(), extension.c_str()) != 0) {
      return false;
    }
    const auto [visit, is_first] = visited.try_emplace({status.st_dev, status.st_ino}, !is_folder);
    if (is_first && is_folder) visit->second = visit_folder(path);
    if (is_first && !is_folder) files.push_back(path);
    return visit->second;
  }

  bool visit_folder(const std::filesystem::path& folder) {
    std::vector<std::filesystem::path> children;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      // A file that is being replaced has this name for a moment.
      if (entry->path().extension() != ".part") children.push_back(entry->path());
    }
    std::sort(children.begin(), children.end());
    bool found = error && report(folder, error.message());
    for (const auto& child : children) found = visit(child, false) || found;
    return found;
  }

  bool report(const std::filesystem::path& path, std::string_view cause) {
    problems.push_back(fmt::format("{}: {}", path.string(), cause));
    return true;
  }
};

}  // namespace

std::vector<std::filesystem::path> find_files(const std::vector<std::string>& paths,
                                              const std::string& extension,
                                              std::vector<std::string>& problems) {
  FileSearch search{extension, problems};
  for (const std::string& path : paths) {
    if (!search.visit(path, true)) search.report(path, fmt::format("holds no {} file", extension));
  }
  return std::move(search.files);
}

}  // namespace twinbench::platform
