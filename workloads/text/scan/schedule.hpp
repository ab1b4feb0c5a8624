#pragma once

#include <vector>

#include "backends/device.hpp"
#include "workloads/text/dataset/dataset.hpp"
#include "workloads/text/records.hpp"

// Cuts units into tasks, one for each work-group, and lays out the tasks' results.
namespace twinbench::text {

// The cards' kernel is built for each of these. Any of them reads any text, only more slowly.
enum class Suited { plain_rows, any_rows, wide_rows };

// How one device divides the work.
struct Shape {
  Suited suited = Suited::any_rows;
  std::vector<input::Syntax> syntaxes;  // of the units; each has a Lookup, in this order
  u32 task_bytes = 0;
  // The most that any pass needs. Passes keep within multiples of batch_units.
  u64 batch_units = 0;
  u64 tasks = 0;
  u64 partials = 0;
};

// `launch_bytes` is the most text that one launch is given.
Shape choose_shape(const Dataset& dataset, const DeviceInfo& device, u64 launch_bytes);

// The tasks of a pass, in the order of their positions.
struct Schedule {
  Range units;
  std::vector<Task> tasks;
  u64 partials = 0;
  Range columns;  // in the bins

  // The tasks that start within these positions.
  Range tasks_at(Range positions) const;
};

Schedule make_schedule(const Dataset& dataset, const Shape& shape, Range units);

}  // namespace twinbench::text
