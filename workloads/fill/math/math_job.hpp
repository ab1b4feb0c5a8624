#pragma once

#include "workloads/fill/math/kernel.hpp"
#include "workloads/fill/shape.hpp"
#include "workloads/job.hpp"

namespace twinbench::fill::math {

// Throws Skip if the device lacks the precision or the memory.
std::unique_ptr<Job> make_math_job(Device& device, Launcher& launcher, Precision precision,
                                   const Shape& shape, std::uint64_t seed);

}  // namespace twinbench::fill::math
