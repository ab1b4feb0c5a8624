#pragma once

#include <functional>
#include <vector>

#include "harness/supervisor/device_session.hpp"

namespace twinbench {

// The views of one piece of hardware, which never run at once.
using Lane = std::vector<DeviceSession*>;

std::vector<Lane> lanes_of(const std::vector<DeviceSession*>& sessions);

// Calls work(0) to work(count - 1), each on a thread of its own. The first error stops the run, and
// is thrown again here.
void at_once(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace twinbench
