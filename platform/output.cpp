#include "platform/output.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "platform/errors.hpp"
#include "platform/files.hpp"

namespace twinbench::platform {
namespace {

void write_stream(std::ostream& stream, const std::string& name, std::string_view content) {
  if (stream << content << std::flush) return;
  throw EnvironmentError(fmt::format("cannot write {}: {}", name, std::strerror(errno)));
}

}  // namespace

void write_output(const std::filesystem::path& path, std::string_view content) {
  std::error_code error;
  if (path == "-" || path == "/dev/stdout") {
    write_stream(std::cout, "the output", content);
  } else if (std::filesystem::is_other(path, error)) {
    std::ofstream stream(path);
    write_stream(stream, path.string(), content);
  } else {
    const std::filesystem::path target = std::filesystem::canonical(path, error);
    replace_file(error ? path : target, content);
  }
}

}  // namespace twinbench::platform
