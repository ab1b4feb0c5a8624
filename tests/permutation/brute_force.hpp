#pragma once

#include "workloads/permutation/problem.hpp"
#include "workloads/range.hpp"

namespace twinbench::permutation {

// The totals of these units, from visiting every order.
Totals brute_force(const Problem& problem, Range units);

// Directed distances from 0 to `longest`.
Matrix random_matrix(u32 cities, u64 longest, u64 seed);

// The matrix as an ATSP file.
std::string atsp_text(const Matrix& matrix);

}  // namespace twinbench::permutation
