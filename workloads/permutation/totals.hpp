#pragma once

#include <cstdint>

namespace twinbench::permutation {

using u32 = std::uint32_t;
using u64 = std::uint64_t;

#include "workloads/permutation/permutation_types.h"

}  // namespace twinbench::permutation
