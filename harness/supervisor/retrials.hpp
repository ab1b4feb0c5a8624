#pragma once

#include "harness/supervisor/device_session.hpp"

// Diagnosis that needs a fresh worker or a quiet machine. Each amends the recorded case's findings.
namespace twinbench {

// After a launch ended in an error: do long launches keep failing while short ones pass?
void look_for_watchdog(DeviceSession& session, const PlannedCase& planned,
                       const CaseReport& failed);

// After a failure while other devices were at work: does the case pass alone?
void retry_alone(DeviceSession& session, const PlannedCase& planned);

}  // namespace twinbench
