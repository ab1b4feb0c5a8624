#pragma once

#include "workloads/permutation/problem.hpp"
#include "workloads/range.hpp"

namespace twinbench::permutation {

// What a scan of these units must find, worked out without visiting their orders. `sum` is that
// of the costs modulo 2^64, and the nonce is left 0.
Totals predict(const Problem& problem, Range units);

}  // namespace twinbench::permutation
