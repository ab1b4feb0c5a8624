#pragma once

#include "workloads/workload.hpp"

namespace twinbench {

// Sets a passed case's share of the ceiling that bounds it, if that was measured. A ceiling that
// the case measured itself is copied from its details into the run's.
void add_limit(CaseResult& result, Ceiling ceiling, double ceiling_work, RunResult& run);

}  // namespace twinbench
