#pragma once

#include <set>
#include <span>
#include <string>

#include "workloads/input/delimited/dialect.hpp"
#include "workloads/input/delimited/spelling.hpp"

namespace twinbench::text {

// What the rows of one file's body must look like. A row or a cell with digits is counted, is
// certainly no number, or is refused with the flag that settles it.
struct RowRule {
  input::Syntax syntax;
  input::Body body;
  input::Symbols symbols;
  std::set<std::size_t> mixed;  // columns of words or identifiers with numbers among them
  bool has_keys = false;        // most rows start with a date, a number or an identifier
  std::string header;           // as written, since it may be repeated
  input::Choices choices;

  RowRule(const input::Heading& heading, input::Choices given);
  friend auto operator<=>(const RowRule&, const RowRule&) = default;

  // Makes numbers plain and blanks the rows that a flag skips. Returns whether anything changed.
  bool respell(std::span<char> records) const;
  // False only if that would change nothing.
  bool may_respell(std::string_view records) const;
  // Whether the row of this field, which is no number, needs check().
  bool doubts(std::size_t column, std::string_view field) const;
  // `record` is a row or a comment of `records`. Throws InputError if it has two readings.
  void check(const input::Excerpt& records, std::string_view record, char decimal) const;

 private:
  bool skips_rows() const;
  bool may_hold_numbers(std::size_t column) const;
  bool says_total(std::size_t column, std::string_view field) const;
  bool is_total(const input::Row& row) const;
  // It has numbers, and neither a first cell nor any other name or date.
  bool is_unlabelled(const input::Row& row) const;
  // It has another number of fields, or words where the body has numbers.
  bool is_odd_row(const input::Row& row) const;
};

}  // namespace twinbench::text
