#include "harness/cli/double_click.hpp"

#include <fmt/chrono.h>

#include <ctime>
#include <filesystem>
#include <iostream>

#include "platform/display.hpp"

namespace twinbench {

int accept_in_own_window(const std::function<int(const std::vector<std::string>&)>& dispatch) {
  // Not beside the program, which may lie in a zip's temporary folder.
  const std::filesystem::path folder =
      platform::documents_folder() / "twinbench-results" /
      fmt::format("{:%Y%m%d-%H%M%S}", fmt::localtime(std::time(nullptr)));
  std::cerr << "Testing every card. Close games first. Ctrl-C stops it, and keeps the results.\n";
  const int status = dispatch({"twinbench", "accept", "--out", folder.string()});
  std::error_code absent;
  if (const auto page = folder / "accept.html"; std::filesystem::exists(page, absent))
    platform::show_in_browser(page);
  std::cerr << "Press Enter to close this window.\n";
  std::cin.get();
  return status;
}

}  // namespace twinbench
