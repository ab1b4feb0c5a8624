#pragma once

#include "workloads/workload.hpp"

namespace twinbench {

Workload combination_workload();

}  // namespace twinbench
