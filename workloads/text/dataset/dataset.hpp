#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "workloads/range.hpp"
#include "workloads/text/answer/totals.hpp"
#include "workloads/text/dataset/unit.hpp"

// From a tree of files to a job's units, with their right answer. The text itself is not kept.
namespace twinbench::text {

// The files of one folder that have the same header, or none.
struct Table {
  std::uint32_t folder = 0;
  std::vector<std::string> names;
  std::uint32_t width = 0;                    // of its header or its widest row
  std::uint32_t first_column = 0;             // the widths of the tables before it
  std::vector<std::uint32_t> folder_columns;  // where each of its columns goes in the answer
};

// Sets folder_columns in the tables of one folder, and returns the names of the folder's columns,
// empty where there is none. Columns match by name, and tables without a header by position.
std::vector<std::string> match_columns(std::span<Table> tables);

struct DialectUse {
  std::uint64_t files = 0;
  std::uint32_t first_file = 0;
};

inline constexpr std::uint64_t kBlockUnits = 64;

// All that the host knows of the data after reading it once. It is the same for every device.
struct Dataset {
  std::shared_ptr<const input::Tree> tree;
  std::vector<Unit> units;
  std::vector<Table> tables;                           // in the order of their folders
  std::vector<std::vector<std::string>> column_names;  // of each folder
  std::shared_ptr<const Reference> reference;          // of all the units
  // Of each kBlockUnits units, so that part of the job is not parsed again. None where they would
  // take too much memory.
  std::vector<Reference> block_references;
  std::string digest;
  std::map<std::string, DialectUse> dialects;
  std::uint64_t host_fields = 0;
  input::Notes notes;

  Range all_units() const { return {0, units.size()}; }
  std::uint32_t total_columns() const { return tables.back().first_column + tables.back().width; }
  // Where these units lie when all are padded and laid end to end.
  Range positions(Range of_units) const {
    const Unit& last = units[of_units.end - 1];
    return {units[of_units.begin].position, last.position + last.padded_bytes()};
  }
};

// These throw InputError.
Dataset read_dataset(std::shared_ptr<const input::Tree> tree, const ReadingRules& rules,
                     const Checkpoint& checkpoint);
Reference reference_of(const Dataset& dataset, Range units, const Checkpoint& checkpoint);
// The unit's text, if it still is what the dataset was made from.
std::string read_unchanged(const Dataset& dataset, const Unit& unit);

// Consecutive runs of the units, each of at most `bytes` unless it is a single unit.
std::vector<Range> pack_units(const Dataset& dataset, Range units, std::uint64_t bytes);

}  // namespace twinbench::text
