#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace twinbench::combination {

inline constexpr std::uint32_t kMostCoverStrength = 6;

struct Column {
  std::string name;                  // empty without a header
  std::vector<std::string> values;   // that a covering table would hold
  std::vector<std::uint16_t> cells;  // indices into `values`, one for each row
};

// How a user's file was read.
struct Reading {
  std::string dialect;
  std::vector<std::string> notes;  // where the user may have meant otherwise
};

// A table, and the strength at which to check it.
struct Table {
  std::vector<Column> columns;
  std::uint32_t strength = 0;
  std::optional<Reading> reading;  // none for a generated table

  std::uint32_t rows() const { return columns.front().cells.size(); }
  // Numbers the values of all columns in one sequence: the first of each column, then the total.
  std::vector<std::uint32_t> first_symbols() const;
  // The value tuples of the set of columns that has the most, and of all sets.
  double most_tuples() const;
  double all_tuples() const;
  // Of all that the answer depends on.
  std::string digest() const;
};

// 256 random binary rows, from which a few tuples of each width up to `strength` are removed.
Table generate_table(std::uint32_t columns, std::uint32_t strength, std::uint64_t seed);

}  // namespace twinbench::combination
