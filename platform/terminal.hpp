#pragma once

#include <cstddef>
#include <optional>

namespace twinbench::platform {

// The columns of standard error; nothing unless it is a terminal that can redraw a line.
std::optional<std::size_t> error_terminal_width();

}  // namespace twinbench::platform
