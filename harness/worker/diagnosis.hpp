#pragma once

#include "harness/worker/job_runner.hpp"

namespace twinbench {

// Investigates the first failed check of a case: reads again, runs again and bisects. `report`
// already counts the failed iteration and holds its finding, last. It is sound at every step, since
// the device may fail outright at any of them.
void diagnose(const Failure& failure, Range iterated, JobRunner& runner, Device& device,
              CaseReport& report);

}  // namespace twinbench
