#pragma once

#include "backends/device.hpp"
#include "workloads/combination/subsets.hpp"
#include "workloads/combination/table.hpp"
#include "workloads/job.hpp"

namespace twinbench::combination {

// Its parts hold the device's `count` and `missing`, and `gaps`: the first few ranks that miss a
// tuple. The table and the subsets outlive it.
std::unique_ptr<Job> cover_job(const Table& table, const Subsets& subsets, Device& device,
                               Launcher& launcher);

}  // namespace twinbench::combination
