#pragma once

#include "harness/supervisor/ladder.hpp"

namespace twinbench {

// Shares each case among the devices, all distinct hardware, and finishes their sessions. A case
// that cannot be shared runs whole on each.
void split(const std::vector<DeviceSession*>& sessions, const CaseList& cases);

}  // namespace twinbench
