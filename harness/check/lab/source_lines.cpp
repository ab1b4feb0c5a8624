#include "harness/check/lab/source_lines.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>
#include <map>
#include <regex>
#include <sstream>

#include "platform/command.hpp"
#include "platform/errors.hpp"
#include "results/text.hpp"

namespace twinbench::watch {
namespace {

// A function that was inlined gives several frames.
std::vector<std::string> look_up(const std::string& frame) {
  const std::size_t plus = frame.rfind("+0x");
  if (plus == std::string::npos) return {frame};
  const std::string plain = std::filesystem::path(frame).filename().string();
  platform::CommandEnd end;
  try {
    end =
        platform::run_command({.words = {"addr2line", "--functions", "--demangle", "--inlines",
                                         "--exe=" + frame.substr(0, plus), frame.substr(plus + 1)},
                               .timeout_seconds = 5});
  } catch (const InputError&) {
    return {plain};  // it is not installed
  }
  if (!end.status || !end.status->clean()) return {plain};
  std::vector<std::string> frames;
  std::istringstream lines(end.output);
  for (std::string function, line; std::getline(lines, function) && std::getline(lines, line);) {
    line = line.substr(0, line.find(" (discriminator"));
    const bool has_line = !line.ends_with(":?") && !line.ends_with(":0");
    frames.push_back((has_line ? line : plain) +
                     (function == "??" ? "" : " in " + shorten(function, 100)));
  }
  return frames;
}

bool is_of_a_runtime(const std::string& frame) {
  static const std::regex kNames(
      R"( in (libcudart_|__cuda|cudart::|cuda[A-Z]\w+$|cudaError cuda|__device_stub|_start$))");
  return std::regex_search(frame, kNames);
}

}  // namespace

std::vector<std::string> with_source_lines(const std::vector<std::string>& stack) {
  constexpr std::size_t kMostFrames = 8;
  static std::map<std::string, std::vector<std::string>> known;  // each run has the same
  std::vector<std::string> frames;
  for (const std::string& frame : stack) {
    if (frames.size() >= kMostFrames) break;
    if (!known.contains(frame)) known[frame] = look_up(frame);
    std::ranges::remove_copy_if(known[frame], std::back_inserter(frames), is_of_a_runtime);
  }
  return frames;
}

}  // namespace twinbench::watch
