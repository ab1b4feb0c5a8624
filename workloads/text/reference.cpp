#include "workloads/text/reference.hpp"

#include <array>
#include <limits>
#include <span>

#include "results/text.hpp"
#include "workloads/input/delimited/even_lines.hpp"
#include "workloads/input/delimited/number.hpp"
#include "workloads/input/delimited/short_numbers.hpp"
#include "workloads/text/limits.hpp"
#include "workloads/text/records.hpp"

namespace twinbench::text {
namespace {

using input::Number;

// A column's numbers of one exponent, as integers.
struct SameExponent {
  Int128 sum;
  Int128 least;
  Int128 most;
  std::uint64_t count;
  int exponent;
};

// The same for short numbers.
struct SameDecimals {
  std::int64_t sum = 0;
  std::uint64_t count = 0;
  std::int32_t least = std::numeric_limits<std::int32_t>::max();
  std::int32_t most = std::numeric_limits<std::int32_t>::min();
};

// A column has few exponents, so each keeps a 128-bit sum, and Decimal, which is slow, only joins
// them at the end. A unit is too small to overflow such a sum.
class HostColumn {
 public:
  void add_short_number(const auto number) {
    SameDecimals& same = by_decimals_[number.decimals];
    same.sum += number.digits;
    ++same.count;
    // Stores bound the parser, and these are seldom needed.
    if (number.digits < same.least) [[unlikely]]
      same.least = number.digits;
    if (number.digits > same.most) [[unlikely]]
      same.most = number.digits;
  }

  void add_short_numbers(const input::ColumnSum& more) {
    SameDecimals& same = by_decimals_[more.decimals];
    same = {same.sum + more.sum, same.count + more.count, std::min(same.least, more.least),
            std::max(same.most, more.most)};
  }

  void add_number(const Number& number) {
    if (number.digit_count > input::kWordDigits ||
        (number.digit_count > 0 && number.exponent < kLowestExponent)) {
      return add_deferred(number);
    }
    const Int128 value = number.negative ? -Int128{number.digits} : Int128{number.digits};
    for (SameExponent& same : by_exponent_) {
      if (same.exponent != number.exponent) continue;
      same.sum += value;
      same.least = std::min(same.least, value);
      same.most = std::max(same.most, value);
      ++same.count;
      return;
    }
    by_exponent_.push_back({value, value, value, 1, number.exponent});
  }

  void add_other() { ++other_; }

  void append_to(ParsedText& parsed) const {
    const std::size_t index = parsed.of_device.columns.size();
    ColumnTotals& totals = parsed.of_device.column(index);
    totals.other = other_;
    totals.deferred = deferred_.count;
    const auto add = [&](const auto& same, int exponent) {
      if (same.count == 0) return;
      totals.add({.count = same.count,
                  .sum = Decimal(Int128{same.sum}, exponent),
                  .least = Decimal(Int128{same.least}, exponent),
                  .most = Decimal(Int128{same.most}, exponent)});
    };
    for (const SameExponent& same : by_exponent_) add(same, same.exponent);
    for (int decimals = 0; decimals < input::kShortNumberBytes; ++decimals)
      add(by_decimals_[decimals], -decimals);
    if (deferred_.count > 0) parsed.of_host.column(index) = deferred_;
  }

 private:
  [[gnu::noinline]] void add_deferred(Number number) {
    const Decimal value = Decimal::from_digits(number.mantissa, number.negative, number.exponent);
    deferred_.add({.count = 1, .sum = value, .least = value, .most = value});
  }

  std::array<SameDecimals, input::kShortNumberBytes> by_decimals_;
  std::vector<SameExponent> by_exponent_;
  std::uint64_t other_ = 0;
  ColumnTotals deferred_;
};

// Rare paths stay out of line, which leaves the registers to the loop over fields.
[[gnu::noinline]] void widen(std::vector<HostColumn>& columns, std::size_t count,
                             const input::Excerpt& records, const char* record) {
  if (count > kMaxColumns) {
    throw records.error(record,
                        "has more than the limit of " + format_count(kMaxColumns) + " columns");
  }
  columns.resize(count);
}

// Adds the even lines from `record` on, moves it past them, and returns their number.
[[gnu::noinline]] std::uint64_t add_even_lines(input::EvenLines& even, const char*& record,
                                               std::span<HostColumn> columns) {
  std::uint64_t lines = 0;
  for (;;) {
    const auto sums = even.take(record, columns.size());
    if (sums.empty()) return lines;
    for (std::size_t at = 0; at < sums.size(); ++at) columns[at].add_short_numbers(sums[at]);
    lines += sums[0].count;
  }
}

}  // namespace

ParsedText parse_on_host(const input::Excerpt& records, input::Syntax syntax, char decimal,
                         const RowRule* rule) {
  ParsedText parsed;
  std::vector<HostColumn> columns;
  std::size_t known = 0;  // their number
  const std::size_t usual_width =
      rule == nullptr || rule->body.widths.empty() ? 0 : *rule->body.widths.begin();
  std::uint64_t lines = 0, plain_lines = 0;  // the first are the others
  bool any_quoted = false;
  // A decimal mark that is the separator too can only stand between quotes.
  input::ShortNumbers runs(records.text, decimal == syntax.separator ? '-' : decimal);
  input::EvenLines even(records.text, syntax.separator, decimal);
  for (input::RecordReader reader(records.text, syntax); !reader.done(); ++lines) {
    const std::size_t plain_width = rule == nullptr ? known : usual_width;
    const auto take_line = [&, all = columns.data()](const input::ShortNumbers::Value* values) {
      for (std::size_t column = 0; column < plain_width; ++column)
        all[column].add_short_number(values[column]);
      ++plain_lines;
    };
    const char* record = records.text.data() + reader.offset();
    // Both always leave a line.
    if (plain_width > 0 && plain_width <= known) {
      plain_lines += add_even_lines(even, record, {columns.data(), plain_width});
      record = runs.take_plain_lines(record, plain_width, syntax.separator, take_line);
      reader.skip_to(record);
    }
    std::size_t width = 0;
    bool filled = false;
    bool doubted = false;
    const auto take_short_number = [&](std::size_t column, const char* start) {
      const input::NumericRun run = runs.run_at(start);
      if (!run.is_short_number() || !reader.ends_field(run.end) || column >= known) return start;
      ++width;
      filled = true;
      columns[column].add_short_number(run);
      return run.end;
    };
    const auto add_field = [&](std::size_t column, const input::Field& field) {
      ++width;
      any_quoted |= field.quoted;
      if (field.text.empty()) {
        doubted |= column == 0 && rule != nullptr && rule->body.kind(0) != input::Body::Kind::empty;
        return;
      }
      filled = true;
      if (column >= known) widen(columns, known = column + 1, records, record);
      if (const auto number = input::read_number(field.text, decimal)) {
        columns[column].add_number(*number);
      } else {
        columns[column].add_other();
        doubted = doubted || (rule != nullptr && rule->doubts(column, field.text));
      }
    };
    const input::Line line = reader.next(add_field, take_short_number);
    if (line != input::Line::record && line != input::Line::comment) {
      throw records.error(record, quote_problem(line));
    }
    parsed.of_device.rows += filled ? 1 : 0;
    if (rule != nullptr &&
        (filled ? doubted || width != usual_width : line == input::Line::comment)) {
      rule->check(records, {record, records.text.data() + reader.offset()}, decimal);
    }
  }
  parsed.of_device.rows += plain_lines;
  lines += plain_lines;
  // There are more lines than records only if some lie between quotes.
  const bool ends_open = !records.text.empty() && !input::is_line_end(records.text.back());
  parsed.quotes_hold_line_ends =
      any_quoted && input::count_line_ends(records.text) + (ends_open ? 1 : 0) != lines;
  for (const HostColumn& column : columns) column.append_to(parsed);
  return parsed;
}

}  // namespace twinbench::text
