#pragma once

#include "harness/supervisor/ladder.hpp"

namespace twinbench {

// Runs the cases on the devices in the way that the options ask for, and finishes each session.
void schedule(const std::vector<DeviceSession*>& sessions, const CaseList& cases);

}  // namespace twinbench
