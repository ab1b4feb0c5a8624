#include "workloads/text/dataset/row_rule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "results/text.hpp"
#include "workloads/input/delimited/summary_label.hpp"
#include "workloads/text/answer/decimal.hpp"

namespace twinbench::text {
namespace {

using input::Row;
using Kind = input::Body::Kind;

// Whether the numbers of a row are the sums of two or more rows right above it. It looks back no
// further than a row that starts with an empty cell, so each is read once.
bool sums_up(const Row& row, std::string_view above, input::Syntax syntax, char decimal) {
  const auto value = [&](std::string_view field) {
    const auto number = input::read_number(field, decimal);
    return number ? Decimal::from_digits(number->mantissa, number->negative, number->exponent)
                  : Decimal();
  };
  std::vector<Decimal> sums(row.fields.size());
  for (int added = 0; !above.empty();) {
    above.remove_suffix(1);
    const std::size_t start = above.find_last_of("\r\n") + 1;
    const input::Rows line = input::sample_rows(above.substr(start), syntax);
    above = above.substr(0, start);
    if (line.empty()) continue;
    if (line[0].at(0).empty() || line[0].fields.size() < row.filled_width()) break;
    int margin = 0;
    for (std::size_t column = 0; column < sums.size(); ++column) {
      sums[column] = sums[column] + value(line[0].at(column));
      const Decimal stated = value(row.at(column));
      if (stated != Decimal()) margin += stated == sums[column] ? 1 : -1;
    }
    if (++added > 1 && margin > 0) return true;
  }
  return false;
}

// A word, a date, a time or an identifier.
bool is_surely_no_number(std::string_view field) {
  if (!input::has_digit(field) || input::is_missing_value(field)) return true;
  const auto twice = [&](char mark) { return std::ranges::count(field, mark) >= 2; };
  const bool is_hash =
      field.size() > 6 && field.find_first_not_of("0123456789abcdef") == field.npos;
  if (input::is_digit(field[0]))
    return is_hash || field.find(':') != field.npos || twice('-') || twice('/');
  return (input::is_letter(field[0]) || field[0] == '#') &&
         field.find_first_of(" .,=:") == field.npos;
}

// More than the few that hashes and codes hold by chance.
bool has_numbers_too(const input::Rows& rows, std::size_t column) {
  const auto count = [&](auto holds) {
    return std::ranges::count_if(rows, [&](const Row& row) { return holds(row.at(column)); });
  };
  return 5 * count(input::could_be_number) > count(input::has_digit);
}

// What to do about a cell that is not read as a number.
std::string cure_for(std::string_view field, char decimal, std::vector<std::string> units) {
  const auto amount = input::read_amount(field);
  if (!amount || !input::could_be_number(amount->number)) return "correct it";
  const std::string& symbol = amount->symbol;
  if (symbol.empty()) return decimal == '.' ? "give --decimal comma" : "give --decimal point";
  // These change the number, so it is wrong without them.
  if (symbol == "CR" || symbol == "DR" || symbol.find_first_of("+<>'") != symbol.npos)
    return "correct it";
  units.push_back(symbol);
  return fmt::format("give --unit '{}' to add the bare number", printable(join(units, ",")));
}

// The rows have the header's number of fields if any of them does, and else the commonest.
input::Body shape_of(const input::Heading& heading) {
  const auto differ = [](const Row& a, const Row& b) { return a.fields.size() != b.fields.size(); };
  if (!heading.rows.empty() &&
      std::ranges::adjacent_find(heading.rows, differ) == heading.rows.end())
    return input::Body(heading.rows);
  std::map<std::size_t, input::Rows> by_width;
  for (const Row& row : heading.rows) by_width[row.fields.size()].push_back(row);
  auto usual = by_width.find(heading.header ? heading.header->fields.size() : 0);
  if (usual == by_width.end()) {
    usual = std::ranges::max_element(by_width, {}, [](auto& each) { return each.second.size(); });
  }
  if (usual != by_width.end()) return input::Body(usual->second);
  return input::Body(heading.header ? input::Rows{*heading.header} : input::Rows());
}

}  // namespace

RowRule::RowRule(const input::Heading& heading, input::Choices given)
    : syntax(heading.syntax), body(shape_of(heading)), choices(std::move(given)) {
  const Row names = heading.header.value_or(Row());
  header = input::trim(names.text);
  const auto is_keyed = [](const Row& row) { return input::has_digit(row.at(0)); };
  has_keys = 2 * std::ranges::count_if(heading.rows, is_keyed) > std::ssize(heading.rows);
  for (const std::string& symbol : choices.symbols) symbols.emplace(input::kEveryColumn, symbol);
  for (std::size_t column = 0; column < body.kinds.size(); ++column) {
    if (!may_hold_numbers(column) && has_numbers_too(heading.rows, column)) mixed.insert(column);
    if (!may_hold_numbers(column)) continue;
    std::string symbol(input::symbol_in(input::to_utf8(names.at(column))));
    if (!symbol.empty()) symbols.emplace(column, symbol);
    // Only a column's first currency is read, since two do not add up.
    for (const Row& row : heading.rows) {
      if (input::is_bare_number(row.at(column))) continue;
      const auto amount = input::read_amount(row.at(column));
      if (!amount || !input::is_currency(amount->symbol) || input::is_currency(symbol)) continue;
      symbols.emplace(column, symbol = amount->symbol);
    }
  }
}

bool RowRule::respell(std::span<char> records) const {
  bool changed = input::respell_numbers(records, syntax, symbols);
  const bool totals = choices.keep_totals == false, odd_rows = choices.keep_odd_rows == false;
  const bool unlabelled = choices.keep_unlabelled == false;
  const std::string_view text(records.data(), records.size());
  for (input::RecordReader reader(text, syntax); skips_rows() && !reader.done();) {
    const std::size_t begin = reader.offset();
    Row row;
    reader.next([&](std::size_t, input::Field field) { row.fields.push_back(field); });
    row.text = text.substr(begin, reader.offset() - begin);
    if (!(totals && is_total(row)) && !(odd_rows && is_odd_row(row)) &&
        !(unlabelled && is_unlabelled(row)))
      continue;
    std::ranges::replace_if(records.subspan(begin, row.text.size()),
                            std::not_fn(input::is_line_end), ' ');
    changed = true;
  }
  return changed;
}

bool RowRule::may_respell(std::string_view records) const {
  return skips_rows() || input::may_respell(records, syntax, symbols);
}

bool RowRule::skips_rows() const {
  return choices.keep_totals == false || choices.keep_odd_rows == false ||
         choices.keep_unlabelled == false;
}

bool RowRule::may_hold_numbers(std::size_t column) const {
  return body.kind(column) == Kind::numbers || body.kind(column) == Kind::empty ||
         mixed.contains(column);
}

bool RowRule::says_total(std::size_t column, std::string_view field) const {
  // Among dates, Max is no name.
  return column == 0 && has_keys ? input::is_summary_label(field) &&
                                       (!field.ends_with(':') || input::is_total_label(field))
                                 : input::is_total_label(field);
}

bool RowRule::is_total(const Row& row) const {
  return (says_total(0, row.at(0)) || row.count(input::is_total_label) > 0) && row.has_amount();
}

bool RowRule::is_unlabelled(const Row& row) const {
  return body.kind(0) != Kind::empty && row.at(0).empty() && row.has_amount() &&
         body.contents(row).labels + body.contents(row).codes == 0;
}

bool RowRule::is_odd_row(const Row& row) const {
  if (row.filled_width() == 0) return false;
  if (!body.fits(row)) return row.has_digit();
  const input::Contents found = body.contents(row);
  return found.words > 1 || (found.words > 0 && row.filled_width() > 1 && !row.has_digit());
}

bool RowRule::doubts(std::size_t column, std::string_view field) const {
  return may_hold_numbers(column) ? !input::is_missing_value(field)
                                  : !choices.keep_totals && says_total(column, field);
}

void RowRule::check(const input::Excerpt& records, std::string_view record, char decimal) const {
  const input::Rows rows = input::sample_rows(record, syntax);
  if (rows.empty() && !choices.comments) require_comment(records, record, syntax.separator, body);
  if (rows.empty() || input::trim(record) == header) return;
  const auto refuse = [&](std::string_view text, std::string_view doubt) {
    throw records.error(text.data(), fmt::format("{} {}", input::cite(text), doubt));
  };
  const Row& row = rows[0];
  // A title among the rows adds to no sum, unless it is a row with blanks for separators.
  if (row.fields.size() == 1 && !row.has_amount() && body.is_remark(row)) {
    const input::Rows words = input::sample_rows(row.text, {input::kBlanks, false});
    if (!words.empty() && !body.is_plain_data(words[0])) return;
  }
  if (!choices.keep_totals && is_total(row)) {
    refuse(row.text, "may sum up other rows; give --totals skip or --totals keep");
  }
  if (!choices.keep_unlabelled && choices.keep_totals != true && is_unlabelled(row) &&
      sums_up(row, {records.text.data(), record.data()}, syntax, decimal)) {
    refuse(row.text,
           "has no label, and is the sum of rows above it; give --unlabelled skip to leave out all "
           "rows without one, or --unlabelled keep");
  }
  if (!choices.keep_odd_rows && is_odd_row(row)) {
    const auto header_flag =
        fmt::format(", or --skip-rows {} if it is the header", records.line_of(record.data()) - 1);
    refuse(row.text, "lacks the shape of the other rows; give --odd-rows skip or --odd-rows keep" +
                         (row.has_amount() ? "" : header_flag));
  }
  for (std::size_t column = 0; column < row.fields.size() && !choices.keep_odd_cells; ++column) {
    const std::string_view field = row.at(column);
    if (!may_hold_numbers(column) || input::read_number(field, decimal)) continue;
    if (!input::read_amount(field) &&
        (body.kind(column) == Kind::empty || is_surely_no_number(field)))
      continue;
    refuse(field, fmt::format("in column {} is not a plain number; {}, or leave such cells out "
                              "with --odd-cells other",
                              column + 1, cure_for(field, decimal, choices.symbols)));
  }
}

}  // namespace twinbench::text
