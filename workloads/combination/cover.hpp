#pragma once

#include "workloads/combination/table.hpp"
#include "workloads/workload.hpp"

namespace twinbench::combination {

std::unique_ptr<Case> cover_case(CaseInfo info, Table table);

}  // namespace twinbench::combination
