#include "platform/linux/roll_call.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

#include "platform/linux/keeper.hpp"

namespace twinbench::platform {
namespace {

bool names_watcher(const std::string& text) {
  return text.find("libtwinbench_watch_") != std::string::npos;
}

// Empty once the process has ended.
std::string file_of_process(pid_t process, const char* name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("/proc/{}/{}", process, name)).rdbuf();
  return text.str();
}

}  // namespace

RollCall::RollCall(const Command& command)
    : is_watched_(std::ranges::any_of(command.environment, [](const auto& variable) {
        return names_watcher(variable.second);
      })) {}

void RollCall::look_below(pid_t keeper) {
  // Less than any driver takes to start.
  constexpr double kSecondsBetweenLooks = 0.04;
  if (!is_watched_ || since_last_look_.seconds() < kSecondsBetweenLooks) return;
  for (const auto& [process, ticks] : descendants_of(keeper)) {
    // The maps are slower to read, but a program may write its title over its environment.
    if (names_watcher(file_of_process(process, "environ"))) continue;
    const std::string maps = file_of_process(process, "maps");
    if (names_watcher(maps)) {
      unwatched_.erase(process);
    } else if (maps.find("/libOpenCL.so") != std::string::npos ||
               maps.find("/dev/nvidia-uvm") != std::string::npos) {
      unwatched_.insert(process);
    }
  }
  since_last_look_ = {};
}

}  // namespace twinbench::platform
