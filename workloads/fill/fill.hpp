#pragma once

#include "workloads/workload.hpp"

namespace twinbench {

Workload fill_workload();

}  // namespace twinbench
