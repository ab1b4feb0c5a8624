#pragma once

#include <functional>
#include <string>
#include <vector>

namespace twinbench {

// For a user who has no shell: runs `accept` through `dispatch`, opens its page, and keeps the
// window until Enter is pressed. Returns the exit status.
int accept_in_own_window(const std::function<int(const std::vector<std::string>&)>& dispatch);

}  // namespace twinbench
