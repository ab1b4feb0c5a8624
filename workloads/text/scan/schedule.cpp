#include "workloads/text/scan/schedule.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "workloads/text/processor/kernel.hpp"

namespace twinbench::text {
namespace {

// Calls visit(task) with each task of the unit, not yet placed in the buffers.
template <typename Visit>
void for_each_task(const Unit& unit, const Shape& shape, Visit visit) {
  // Wide rows get larger tasks, so that the results stay small beside them.
  constexpr u64 kLeastBytesPerColumn = 256;
  const u64 wanted = std::max<u64>(shape.task_bytes, kLeastBytesPerColumn * unit.columns);
  // A task is whole tiles, less some room for the end of its last line.
  constexpr u64 kTileBytes = u64{kLargestGroup} * kChunkBytes;
  const u64 room = std::min(kTileBytes / 2, divide_up(unit.columns, 2) * kChunkBytes);
  const u64 each = shape.suited == Suited::plain_rows
                       ? divide_up(wanted, kPlainTileBytes) * kPlainTileBytes
                       : divide_up(wanted, kTileBytes) * kTileBytes - room;
  const u64 bytes = unit.padded_bytes();
  const u32 lookup = std::ranges::find(shape.syntaxes, unit.syntax) - shape.syntaxes.begin();
  for (u64 begin = 0; begin < bytes; begin += each) {
    visit(Task{.unit_position = unit.position,
               .unit_bytes = static_cast<u32>(bytes),
               .begin = static_cast<u32>(begin),
               .end = static_cast<u32>(std::min(bytes, begin + each)),
               .columns = unit.columns,
               .separator = static_cast<u32>(unit.syntax.separator),
               .decimal = static_cast<u32>(unit.decimal),
               .comments = unit.syntax.comments,
               .lookup = lookup});
  }
}

// Sets the needs of the largest batch, and returns the bytes of its tasks and their results.
u64 measure_batches(const Dataset& dataset, Shape& shape) {
  shape.tasks = shape.partials = 1;
  for (Range rest = dataset.all_units(); !rest.empty();
       rest.begin = rest.first(shape.batch_units).end) {
    u64 tasks = 0;
    u64 partials = 0;
    for (u64 unit = rest.begin; unit < rest.first(shape.batch_units).end; ++unit) {
      for_each_task(dataset.units[unit], shape, [&](const Task& task) {
        ++tasks;
        partials += task.columns;
      });
    }
    shape.tasks = std::max(shape.tasks, tasks);
    shape.partials = std::max(shape.partials, partials);
  }
  return shape.tasks * (sizeof(Task) + sizeof(TaskRecord)) + shape.partials * sizeof(Partial);
}

Suited what_suits(const Dataset& dataset) {
  const auto mostly_over = [&](u32 columns) {
    const auto is_over = [&](const Unit& unit) { return unit.columns > columns; };
    return 2 * std::ranges::count_if(dataset.units, is_over) > std::ssize(dataset.units);
  };
  if (mostly_over(kLargestGroup)) return Suited::wide_rows;
  if (mostly_over(kPlainColumns)) return Suited::any_rows;
  // Only a guess, since the kernel sees for itself which tasks are plain. A cell without a number
  // spoils one, and a number takes two more bytes at the end of a line.
  constexpr u64 kBytesForEachGap = 128 << 10;
  u64 cells = 0, numbers = 0;
  for (const auto& [index, table] : dataset.reference->of_device) {
    cells += table.rows * table.columns.size();
    for (const ColumnTotals& column : table.columns) numbers += column.count;
  }
  const u64 bytes = dataset.positions(dataset.all_units()).size();
  return (cells - numbers) * kBytesForEachGap <= bytes && bytes <= numbers * (kShortDigits + 2)
             ? Suited::plain_rows
             : Suited::any_rows;
}

}  // namespace

Shape choose_shape(const Dataset& dataset, const DeviceInfo& device, u64 launch_bytes) {
  std::set<input::Syntax> syntaxes;
  for (const Unit& unit : dataset.units) syntaxes.insert(unit.syntax);
  Shape shape{.suited = ProcessorKernel::suits(device) ? Suited::any_rows : what_suits(dataset),
              .syntaxes = {syntaxes.begin(), syntaxes.end()}};

  // Enough tasks to fill the device, each large enough to pay for joining its lanes.
  constexpr u64 kLeastTaskBytes = 16 << 10;
  constexpr u64 kMostTaskBytes = 96 << 10;
  // About two waves of the groups that a multiprocessor's registers have room for.
  const u64 tasks_each = shape.suited == Suited::wide_rows ? 2 * 5 : 2 * 7;
  u64 share = launch_bytes / (tasks_each * std::max<u64>(device.compute_units, 1));
  // Plain rows keep up with their copies in any case, and the host has to check each task's
  // results.
  constexpr u64 kEnoughTasks = 32 << 10;
  if (shape.suited == Suited::plain_rows)
    share = std::max(share, dataset.positions(dataset.all_units()).size() / kEnoughTasks);
  shape.task_bytes = device.type == DeviceType::cpu
                         ? kLeastTaskBytes
                         : std::clamp(share, kLeastTaskBytes, kMostTaskBytes);

  // Where the results of all the units would be too large, the job runs in batches.
  constexpr u64 kMostBatchBytes = 32 << 20;
  shape.batch_units = dataset.units.size();
  while (measure_batches(dataset, shape) > kMostBatchBytes && shape.batch_units > 1) {
    shape.batch_units = divide_up(shape.batch_units, 2);
  }
  return shape;
}

Range Schedule::tasks_at(Range positions) const {
  const auto first_from = [&](u64 position) -> u64 {
    const auto start = [](const Task& task) { return task.unit_position + task.begin; };
    return std::ranges::lower_bound(tasks, position, {}, start) - tasks.begin();
  };
  return {first_from(positions.begin), first_from(positions.end)};
}

Schedule make_schedule(const Dataset& dataset, const Shape& shape, Range units) {
  Schedule schedule{.units = units, .columns = {dataset.total_columns(), 0}};
  for (u64 index = units.begin; index < units.end; ++index) {
    const Unit& unit = dataset.units[index];
    const Table& table = dataset.tables[unit.table];
    schedule.columns = {std::min<u64>(schedule.columns.begin, table.first_column),
                        std::max<u64>(schedule.columns.end, table.first_column + table.width)};
    for_each_task(unit, shape, [&](Task task) {
      task.first_column = table.first_column;
      task.first_partial = std::exchange(schedule.partials, schedule.partials + task.columns);
      schedule.tasks.push_back(task);
    });
  }
  return schedule;
}

}  // namespace twinbench::text
