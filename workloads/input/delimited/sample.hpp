#pragma once

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <functional>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

#include "workloads/input/delimited/number.hpp"
#include "workloads/input/delimited/spelling.hpp"

// A file's first rows, which are all that its dialect is judged by. They point into its text.
namespace twinbench::input {

// NOLINTNEXTLINE(bugprone-exception-escape): moving the fields never has to allocate
struct Row {
  std::string_view text;                            // the whole record, without its line end
  boost::container::small_vector<Field, 6> fields;  // spares many rows an allocation

  std::string_view at(std::size_t column) const {
    return column < fields.size() ? fields[column].text : "";
  }
  std::size_t filled_width() const;  // without the empty fields at the end
  std::size_t count(const auto& holds) const {
    return std::ranges::count_if(fields, holds, &Field::text);
  }
  std::size_t numbers() const { return count(could_be_number); }
  bool has_amount() const {
    const auto is_amount = [](auto field) { return is_bare_number(field) || read_amount(field); };
    return std::ranges::any_of(fields, is_amount, &Field::text);
  }
  bool has_digit() const { return input::has_digit(text); }
};

using Rows = std::vector<Row>;

// The first rows that hold anything, up to a broken quote.
Rows sample_rows(std::string_view text, Syntax syntax);
// All that it reads for a separator that lies nowhere in there.
std::string_view sampled_lines(std::string_view text, bool comments);
// The row that a comment would be without its '#'.
std::optional<Row> row_in_comment(std::string_view comment, char separator);

// Rows that surely lie below the titles: the later half of those that hold data, or of all rows if
// none does.
Rows body_of(const Rows& rows, const std::function<bool(const Row&)>& holds_data);

// How a row's fields compare with the body's columns.
struct Contents {
  std::size_t numbers = 0;  // amounts, where the body has them
  std::size_t words = 0;    // anything else there, but for missing values and repeats
  std::size_t codes = 0;    // fields with a digit, where the body has dates or identifiers
  std::size_t names = 0;    // fields without one there
  std::size_t labels = 0;   // text, where the body has text
};

// The shape of some rows that are data.
struct Body {
  enum class Kind { empty, numbers, codes, text };
  std::vector<Kind> kinds;  // by column
  std::set<std::size_t> widths;
  std::size_t filled_width = 0;

  explicit Body(const Rows& rows = {});
  friend auto operator<=>(const Body&, const Body&) = default;

  Kind kind(std::size_t column) const {
    return column < kinds.size() ? kinds[column] : Kind::empty;
  }
  // It has as many fields as some row of the body, or fills as many as the fullest.
  bool fits(const Row& row) const;
  Contents contents(const Row& row) const;
  // It fits, and has no word and mostly numbers where the body has numbers.
  bool is_plain_data(const Row& row) const;
  // It is prose, such as a title: no row with fields lost or with a separator in a name.
  bool is_remark(const Row& row) const;
};

}  // namespace twinbench::input
