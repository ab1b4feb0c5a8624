#pragma once

#include <string>

namespace twinbench::platform {

// As it must be typed in this system's shell, to reach a program unchanged.
std::string shell_word(const std::string& word);

}  // namespace twinbench::platform
