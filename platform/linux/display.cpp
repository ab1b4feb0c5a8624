#include "platform/display.hpp"

namespace twinbench::platform {

std::optional<double> watchdog_seconds() {
  return std::nullopt;
}

std::optional<MemoryBudget> memory_budget(const Luid& /*card*/) {
  return std::nullopt;
}

bool has_own_window() {
  return false;
}

void show_in_browser(const std::filesystem::path& /*page*/) {}

std::filesystem::path documents_folder() {
  return ".";
}

}  // namespace twinbench::platform
