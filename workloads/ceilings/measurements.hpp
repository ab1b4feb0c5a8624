#pragma once

#include <map>
#include <string>

#include "backends/device.hpp"
#include "workloads/job.hpp"

// Each takes the best of a few rounds, and tells `audit` about the work of every round.
namespace twinbench::ceilings {

using Figures = std::map<std::string, double>;

Figures measure_fill(Device& device, Launcher& launcher, Audit& audit);
Figures measure_copies(Device& device, Launcher& launcher, Audit& audit);
Figures measure_integers(Device& device, Launcher& launcher, Audit& audit);

}  // namespace twinbench::ceilings
