#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "workloads/input/tables/token_table.hpp"

// A test plan or covering array: a table whose cells are each one of their column's few values.
// What interpret_table returns is within these limits, and has a value in every cell.
namespace twinbench::input {

inline constexpr std::uint32_t kMostTableColumns = 1 << 16;
inline constexpr std::uint32_t kMostTableRows = 1 << 20;
inline constexpr std::uint32_t kMostValues = 4096;          // in one column
inline constexpr std::uint32_t kMostSymbols = 1 << 20;      // values, of all columns together
inline constexpr std::uint64_t kMostRowSymbols = 1U << 31;  // that, times the rows
inline constexpr std::uint32_t kMostTuples = 1 << 24;       // of one set of columns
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
struct CoverTable {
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

// Which spellings in a column are one value. Those that Unicode holds to be the same always are.
enum class Matching {
  exact,
  any_width,  // ４ is 4
  loose,      // and Linux is linux, `yes.` is yes, and 1.0 is 1
};

// --match-values.
OptionSpec matching_option();
Matching read_matching(const Request& request);  // throws InputError

// `strength` overrides that of an `N t k v` line. Throws InputError, naming the file as `name`.
CoverTable interpret_table(const TokenTable& tokens, const std::string& name,
                           std::optional<std::uint32_t> strength,
                           Matching matching = Matching::any_width);

}  // namespace twinbench::input
