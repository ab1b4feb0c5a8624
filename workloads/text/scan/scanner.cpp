#include "workloads/text/scan/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "programs/text.hpp"
#include "programs/text_plain.hpp"
#include "programs/text_wide.hpp"
#include "results/text.hpp"
#include "workloads/text/scan/lookup.hpp"

namespace twinbench::text {
namespace {

using Bin = std::array<u32, kBinWords>;
using ColumnBins = std::array<Bin, kBins>;

const Program& program_for(Suited suited) {
  if (suited == Suited::plain_rows) return programs::text_plain;
  return suited == Suited::wide_rows ? programs::text_wide : programs::text;
}

std::optional<Kernel> card_kernel_for(Device& device, Suited suited) {
  if (ProcessorKernel::suits(device.info())) return std::nullopt;
  return Kernel(device, program_for(suited), "scan_text");
}

Shape shape_that_fits(Device& device, const Dataset& dataset, u64 launch_bytes) {
  Shape shape = choose_shape(dataset, device.info(), launch_bytes);
  const u64 bin_bytes = dataset.total_columns() * sizeof(ColumnBins);
  if (bin_bytes + 2 * kGuardBytes > device.info().max_buffer_bytes) {
    throw Skip(fmt::format("the sums of {} columns do not fit in one buffer",
                           format_count(dataset.total_columns())));
  }
  require_memory(device, shape.tasks * (sizeof(Task) + sizeof(TaskRecord)) +
                             shape.partials * sizeof(Partial) + bin_bytes);
  return shape;
}

// The inverse of the kernel's encoding of a minimum or maximum, in device/records.h.
Decimal extreme_value(i32 rank, u64 digits) {
  // A faulty device must not ask for a number of a billion digits.
  const int exponent = std::abs(std::clamp(rank, -2 * kRankBias, 2 * kRankBias)) - kRankBias;
  return {rank < 0 ? -Int128{~digits} : Int128{digits}, exponent};
}

// The partials of one column.
class JoinedPartials {
 public:
  void add(const Partial& partial) {
    totals_.other += partial.other;
    totals_.deferred += partial.deferred;
    if (partial.count == 0) return;
    const bool first = totals_.count == 0;
    totals_.count += partial.count;
    if (first || is_below(partial.least_rank, partial.least_digits, least_.first, least_.second)) {
      least_ = {partial.least_rank, partial.least_digits};
    }
    if (first || is_below(most_.first, most_.second, partial.most_rank, partial.most_digits)) {
      most_ = {partial.most_rank, partial.most_digits};
    }
  }

  ColumnTotals totals() const {
    ColumnTotals totals = totals_;
    if (totals.count > 0) {
      totals.least = extreme_value(least_.first, least_.second);
      totals.most = extreme_value(most_.first, most_.second);
    }
    return totals;
  }

 private:
  ColumnTotals totals_;
  std::pair<i32, u64> least_;
  std::pair<i32, u64> most_;
};

// The kernel adds to the poison, so taking that away, with borrows, leaves its sum.
Decimal sum_of(const ColumnBins& bins) {
  constexpr Bin kUntouched = {kPoisonWord, kPoisonWord, kPoisonWord, kPoisonWord, kPoisonWord};
  Decimal sum;
  for (int index = 0; index < kBins; ++index) {
    Bin bin = bins[index];
    if (bin == kUntouched) continue;
    std::int64_t borrow = 0;
    for (u32& word : bin) {
      borrow += std::int64_t{word} - kPoisonWord;
      word = static_cast<u32>(borrow);
      borrow >>= 32;
    }
    sum = sum + Decimal::from_words(bin, kLowestExponent + index * kBinDigits);
  }
  return sum;
}

}  // namespace

void expect_scanner(Device& device, Suited suited) {
  if (!ProcessorKernel::suits(device.info())) expect_program(device, program_for(suited));
}

Scanner::Scanner(Device& device, Launcher& launcher, const Dataset& dataset, u64 launch_bytes)
    : device_(device),
      launcher_(launcher),
      dataset_(dataset),
      shape_(shape_that_fits(device, dataset, launch_bytes)),
      kernel_(card_kernel_for(device, shape_.suited)),
      tasks_(device.allocate(shape_.tasks * sizeof(Task))),
      lookups_(kernel_ ? upload(device, make_lookups(shape_.syntaxes)) : nullptr),
      records_(device, launcher, shape_.tasks * sizeof(TaskRecord)),
      partials_(device, launcher, shape_.partials * sizeof(Partial)),
      bins_(device, launcher, dataset.total_columns() * sizeof(ColumnBins)) {
  if (!kernel_) processor_kernel_.emplace(device, dataset);
}

void Scanner::prepare(const Pass& pass) {
  if (pass.range != schedule_.units) {
    schedule_ = make_schedule(dataset_, shape_, pass.range);
    device_.write(*tasks_, 0, std::as_bytes(std::span(schedule_.tasks)));
  }
  records_.poison({0, schedule_.tasks.size() * sizeof(TaskRecord)});
  partials_.poison({0, schedule_.partials * sizeof(Partial)});
  bins_.poison(
      {schedule_.columns.begin * sizeof(ColumnBins), schedule_.columns.end * sizeof(ColumnBins)});
}

void Scanner::scan(const Pass& pass, const DeviceText& text) {
  const Range units{std::max(pass.range.begin, text.units.begin),
                    std::min(pass.range.end, text.units.end)};
  if (units.begin >= units.end) return;
  ScanLaunch launch{dataset_.units[text.units.begin].position, 0, pass.nonce};
  constexpr Slicing kSlicing{.name = "text", .first = 256 << 10, .multiple = 64 << 10};
  launcher_.launch(kSlicing, dataset_.positions(units), [&](Range positions) {
    const Range tasks = schedule_.tasks_at(positions);
    launch.first_task = tasks.begin;
    if (kernel_) {
      const u64 workspace = tries_plain_rows() ? kPlainWorkspaceBytes : kWorkspaceBytes;
      kernel_->launch({tasks.size(), kernel_->group_size(kLargestGroup), workspace}, launch,
                      *text.buffer, *tasks_, *lookups_, records_, partials_, bins_);
    } else if (processor_kernel_) {
      processor_kernel_->launch(tasks.size(), launch, *text.buffer, *tasks_, records_, partials_,
                                bins_);
    }
  });
}

Totals Scanner::read_totals(Audit& audit) const {
  for (const OutputBuffer* output : {&records_, &partials_, &bins_})
    output->audit_surroundings(audit);
  Totals totals;
  read_tasks(totals, audit);
  read_sums(totals);
  return totals;
}

void Scanner::read_tasks(Totals& totals, Audit& audit) const {
  const auto records = records_.read_as<TaskRecord>(schedule_.tasks.size());
  const auto partials = partials_.read_as<Partial>(schedule_.partials);
  std::vector<JoinedPartials> columns(schedule_.columns.size());
  std::size_t task = 0;
  for (u64 index = schedule_.units.begin; index < schedule_.units.end; ++index) {
    const Unit& unit = dataset_.units[index];
    TableTotals& table = totals[unit.table];
    u32 checksum = 0;
    bool ran = true;
    for (; task < records.size() && schedule_.tasks[task].unit_position == unit.position; ++task) {
      if (!audit.expect_nonce("the nonce of a work-group", records[task].nonce)) {
        ran = false;
        continue;
      }
      checksum += records[task].checksum;
      table.rows += records[task].rows;
      const Task& done = schedule_.tasks[task];
      for (u32 column = 0; column < done.columns; ++column) {
        const Partial& partial = partials[done.first_partial + column];
        audit.expect("the seal on a work-group's totals", seal_of(&partial, audit.nonce()),
                     partial.seal);
        columns[done.first_column + column - schedule_.columns.begin].add(partial);
      }
    }
    if (ran) audit_checksum(unit, checksum, audit);
  }
  for (auto& [index, table] : totals) {
    const Table& layout = dataset_.tables[index];
    for (u32 column = 0; column < layout.width; ++column) {
      table.columns.push_back(
          columns[layout.first_column + column - schedule_.columns.begin].totals());
    }
  }
}

void Scanner::audit_checksum(const Unit& unit, u32 actual, Audit& audit) const {
  if (actual == unit.checksum) return audit.add_checked(1);
  launcher_.checkpoint();
  // A file that has changed is no fault of the device, so that is ruled out first.
  read_unchanged(dataset_, unit);
  audit.add_wrong(Symptom::other,
                  {fmt::format("the checksum of the bytes of {} from line {}",
                               printable(dataset_.tree->path_of(unit.file)), unit.first_line),
                   std::to_string(unit.checksum), std::to_string(actual)});
}

void Scanner::read_sums(Totals& totals) const {
  // In pieces, since the bins of all columns could take much of the host's memory.
  constexpr u64 kColumnsPerRead = 4096;
  std::vector<ColumnBins> bins;
  Range held;
  for (auto& [index, table] : totals) {
    for (u64 column = 0; column < table.columns.size(); ++column) {
      const u64 at = dataset_.tables[index].first_column + column;
      if (at >= held.end) {
        held = Range{at, schedule_.columns.end}.first(kColumnsPerRead);
        bins = bins_.read_as<ColumnBins>(held.size(), at * sizeof(ColumnBins));
      }
      table.columns[column].sum = sum_of(bins[at - held.begin]);
    }
  }
}

}  // namespace twinbench::text
