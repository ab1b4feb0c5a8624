#pragma once

#include "workloads/workload.hpp"

namespace twinbench {

// The cost of the closed tour for every order of some cities.
Workload permutation_workload();

}  // namespace twinbench
