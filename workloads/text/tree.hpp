#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "platform/input_files.hpp"
#include "workloads/text/selection.hpp"

namespace twinbench::text {

// A folder that holds files to read.
struct Folder {
  std::string name;  // in the answer: its path under --data in UTF-8, or "."
  std::string path;
};

struct SourceFile {
  std::string name;
  platform::FileStamp stamp;
  std::uint32_t folder = 0;
};

struct Tree {
  std::vector<Folder> folders;    // sorted by name
  std::vector<SourceFile> files;  // by folder, then by name
  std::uint64_t bytes = 0;
  Notes notes;

  std::string path_of(const SourceFile& file) const {
    return join_path(folders[file.folder].path, file.name);
  }
  // Since the tree was listed. Throws InputError if a file is gone.
  std::optional<std::string> first_changed_file() const;
};

// At least one file. Throws InputError.
Tree list_tree(const Selection& selection);

}  // namespace twinbench::text
