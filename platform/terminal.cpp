#include "platform/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include "platform/system.hpp"

namespace twinbench::platform {

std::optional<std::size_t> error_terminal_width() {
  if (::isatty(STDERR_FILENO) == 0 || environment("TERM") == "dumb") return std::nullopt;
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace twinbench::platform
