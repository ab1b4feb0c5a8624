#include "workloads/combination/cover/job.hpp"

#include <bit>

#include "programs/combination.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/combination/cover/reference.hpp"
#include "workloads/combination/launches.hpp"

namespace twinbench::combination {
namespace {

constexpr std::uint32_t kRowsPerSet = sizeof(RowSet) * 8;
constexpr std::uint32_t kEarlyRows = sizeof(HalfSet) * 8;  // those searched for every tuple

// Bit sets cost time for each tuple, and are quick only for those in the first 256 rows. Marks cost
// time for each row.
bool suits_bit_sets(const Table& table) {
  return table.most_tuples() <= 256 && table.rows() <= 16 * kRowsPerSet;
}

std::vector<RowSet> row_sets_of(const Table& table) {
  const auto first_symbol = table.first_symbols();
  const std::size_t symbols = first_symbol.back();
  std::vector<RowSet> sets(divide_up(table.rows(), kRowsPerSet) * symbols);
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    for (std::size_t row = 0; row < table.rows(); ++row) {
      const std::size_t symbol = first_symbol[column] + table.columns[column].cells[row];
      RowSet& set = sets[row / kRowsPerSet * symbols + symbol];
      HalfSet& half = row % kRowsPerSet < kEarlyRows ? set.early : set.late;
      half.words[row % kEarlyRows / 32] |= 1U << row % 32;
    }
  }
  return sets;
}

// A table on the device, in the form that its method of counting reads.
struct DeviceTable {
  std::unique_ptr<Buffer> binomials;
  std::unique_ptr<Buffer> first_symbol;
  std::unique_ptr<Buffer> column_of;  // bit sets only
  std::unique_ptr<Buffer> contents;   // the RowSets, or the cells column by column
};

DeviceTable upload_table(Device& device, const Table& table, const Subsets& subsets,
                         bool as_bit_sets) {
  DeviceTable uploaded{upload(device, subsets.binomials()), upload(device, table.first_symbols())};
  std::vector<u16> indices;
  if (as_bit_sets) {
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
      indices.insert(indices.end(), table.columns[column].values.size(), column);
    }
    uploaded.column_of = upload(device, indices);
    uploaded.contents = upload(device, row_sets_of(table));
  } else {
    for (const Column& column : table.columns) {
      indices.insert(indices.end(), column.cells.begin(), column.cells.end());
    }
    uploaded.contents = upload(device, indices);
  }
  return uploaded;
}

class CoverJob : public Job {
 public:
  CoverJob(const Table& table, const Subsets& subsets, Device& device, Launcher& launcher)
      : table_(table),
        subsets_(subsets),
        launcher_(launcher),
        by_bit_sets_(suits_bit_sets(table)),
        mark_words_(std::min(divide_up(table.most_tuples(), 32),
                             local_bytes_for(device.info(), 32 << 10) / sizeof(u32))),
        kernel_(device, programs::combination,
                by_bit_sets_ ? "cover_with_bit_sets" : "cover_with_marks"),
        grid_(choose_grid(device.info())),
        slicing_(choose_slicing()),
        uploaded_(upload_table(device, table, subsets, by_bit_sets_)),
        results_(device, launcher, grid_.groups * sizeof(GroupTally)),
        reference_(table, subsets) {}

  JobFacts facts() const override {
    const auto sets = static_cast<double>(subsets_.count());
    // A logic instruction for each tuple and 32 early rows, or a multiply-add for each cell of a
    // set.
    const double operations =
        by_bit_sets_ ? table_.all_tuples() * divide_up(std::min(table_.rows(), kEarlyRows), 32)
                     : sets * table_.rows() * table_.strength;
    return {.units = subsets_.count(),
            .work = sets,
            .input = table_.digest(),
            .memory_bytes = uploaded_.contents->size() + results_.size(),
            .ceiling_work = operations,
            .keeps_upload = true};
  }

  void prepare(const Pass&) override { results_.poison(); }

  void run(const Pass& pass) override {
    launcher_.launch(slicing_, pass.range, [&](Range slice) {
      const Range prefixes = subsets_.prefixes_of(slice);
      const CoverLaunch launch{.space = {subsets_.count(), subsets_.columns(), subsets_.strength()},
                               .begin = slice.begin,
                               .end = slice.end,
                               .prefix_count = subsets_.prefix_count(),
                               .prefix_begin = prefixes.begin,
                               .prefix_end = prefixes.end,
                               .rows = table_.rows(),
                               .mark_words = mark_words_,
                               .nonce = pass.nonce,
                               .opens_pass = slice.begin == pass.range.begin};
      const auto& [binomials, first_symbol, column_of, contents] = uploaded_;
      if (by_bit_sets_) {
        kernel_.launch(grid_, launch, *binomials, *first_symbol, *column_of, *contents, results_);
      } else {
        kernel_.launch(grid_, launch, *binomials, *first_symbol, *contents, results_);
      }
    });
  }

  Json check(const Pass& pass, Depth, Audit& audit) override {
    const Coverage host = reference_.of(pass.range, [&] { launcher_.checkpoint(); });
    results_.audit_surroundings(audit);
    Coverage found;
    bool all_reported = true;
    for (const auto& group : results_.read_as<GroupTally>(grid_.groups)) {
      all_reported &= audit.expect_nonce("a work-group's nonce", group.nonce);
      found.add(group.tally);
    }
    // Otherwise the sums hold poison, and would only hide that.
    if (all_reported) compare(host.tally, found.tally, audit);
    return {{"count", found.tally.sets}, {"missing", found.tally.missing}, {"gaps", host.gaps}};
  }

  Json details() const override {
    Json details = {{"method", by_bit_sets_ ? "bit sets" : "marks"}};
    if (table_.reading) {
      details["dialect"] = table_.reading->dialect;
      details["notes"] = table_.reading->notes;
    }
    return details;
  }

 private:
  static void compare(const Tally& expected, const Tally& actual, Audit& audit) {
    audit.expect("column sets", expected.sets, actual.sets);
    audit.expect("sum of their ranks", expected.rank_sum, actual.rank_sum);
    audit.expect("tuples looked for", expected.tuples, actual.tuples);
    audit.expect("tuples missing", expected.missing, actual.missing);
    audit.expect("sum of the missing tuples' ranks", expected.missing_rank_sum,
                 actual.missing_rank_sum);
    audit.expect("first rank that misses a tuple", expected.first_gap, actual.first_gap);
  }

  Grid choose_grid(const DeviceInfo& device) const {
    const std::size_t wanted =
        by_bit_sets_ ? 128 : std::clamp(std::bit_floor(table_.rows() / 16), 32U, 256U);
    const std::size_t group_size = group_size_for(device, kernel_, wanted);
    const std::uint64_t useful =
        by_bit_sets_ ? divide_up(subsets_.prefix_count(), group_size) : subsets_.count();
    // Many more groups than run at once, since their shares take unequal times.
    return {std::min(useful, (by_bit_sets_ ? 40 : 64) * device.compute_units), group_size,
            std::max(group_size * sizeof(Tally), by_bit_sets_ ? 0 : mark_words_ * sizeof(u32))};
  }

  Slicing choose_slicing() const {
    const std::uint64_t tuples = table_.most_tuples();
    const std::uint64_t steps_for_a_set =
        by_bit_sets_ ? tuples * divide_up(table_.rows(), kRowsPerSet)
                     : table_.rows() * divide_up(tuples, 32 * mark_words_) + tuples / 32;
    return {.name = "cover", .first = divide_up(1 << 18, steps_for_a_set)};
  }

  const Table& table_;
  const Subsets& subsets_;
  Launcher& launcher_;
  bool by_bit_sets_;
  std::uint32_t mark_words_;
  Kernel kernel_;
  Grid grid_;
  Slicing slicing_;
  DeviceTable uploaded_;
  OutputBuffer results_;
  CoverReference reference_;
};

}  // namespace

std::unique_ptr<Job> cover_job(const Table& table, const Subsets& subsets, Device& device,
                               Launcher& launcher) {
  return std::make_unique<CoverJob>(table, subsets, device, launcher);
}

}  // namespace twinbench::combination
