#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "backends/device.hpp"
#include "workloads/arithmetic/reference.hpp"
#include "workloads/job.hpp"

namespace twinbench::arithmetic {

// A known-answer load on one kind of unit. Its kernel is load_<name>.
struct Load {
  std::string_view name;
  Prediction (*predict)(const GroupWork& work);
  // Of each group: for 10 to 30 ms an iteration on a large card, and a few on a processor.
  u32 card_rounds;
  u32 processor_rounds;
  bool vectors;  // a work-item runs VECTOR_WIDTH lanes
  int revision = 1;
  double soak_weight = 1;  // more for those that draw the most power, which fill a soak's gaps too
};

// A unit of the job is one work-group, and there are many for each multiprocessor. Throws Skip if
// the device lacks the load's unit.
std::unique_ptr<Job> make_job(const Load& load, std::uint64_t seed, std::optional<u32> rounds,
                              Device& device, Launcher& launcher);

}  // namespace twinbench::arithmetic
