#pragma once

#include <cstdint>

// The host's view of what it shares with the kernel.
namespace twinbench::text {

using u32 = std::uint32_t;
using i32 = std::int32_t;
using u64 = std::uint64_t;

#ifdef __CUDACC__
#define SHARED_FUNCTION __host__ __device__ inline
#else
#define SHARED_FUNCTION inline
#endif
#include "workloads/text/text_records.h"
#undef SHARED_FUNCTION

}  // namespace twinbench::text
