#pragma once

#include "workloads/workload.hpp"

namespace twinbench::fill::math {

// Adds a case for floats and one for doubles: the base cases, or those of the --shape and --size
// in the request. Throws InputError.
void add_cases(const Request& request, Cases& cases);

}  // namespace twinbench::fill::math
