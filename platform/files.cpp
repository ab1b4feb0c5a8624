#include "platform/files.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "platform/errors.hpp"

namespace twinbench::platform {
namespace {

EnvironmentError cannot_write(const std::filesystem::path& path) {
  return EnvironmentError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
}

}  // namespace

void write_new_file(const std::filesystem::path& path, std::string_view content) {
  std::error_code ignored;  // opening the file then fails, with the cause
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();  // a network's disk may say only now that it is full
  if (!file) throw cannot_write(path);
}

void write_output(const std::filesystem::path& path, std::string_view content) {
  std::error_code error;
  if (path == "-" || path == "/dev/stdout") {
    std::cout << content << std::flush;
    return;
  }
  if (std::filesystem::is_other(path, error)) {
    if (!(std::ofstream(path, std::ios::binary) << content << std::flush)) throw cannot_write(path);
    return;
  }
  const std::filesystem::path target = std::filesystem::canonical(path, error);
  replace_file(error ? path : target, content);
}

}  // namespace twinbench::platform
