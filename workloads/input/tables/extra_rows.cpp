#include "workloads/input/tables/extra_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "results/text.hpp"
#include "workloads/input/delimited/number.hpp"
#include "workloads/input/delimited/summary_label.hpp"

namespace twinbench::input {
namespace {

std::optional<double> number_at(const TokenRow& row, std::size_t column) {
  if (column >= row.tokens.size()) return std::nullopt;
  auto number = read_number(row.tokens[column], '.');
  if (!number) number = read_number(row.tokens[column], ',');
  if (!number || number->digit_count > kWordDigits) return std::nullopt;
  return (number->negative ? -1 : 1) * std::pow(10.0, number->exponent) * number->digits;
}

// Most numbers must agree, not all: a total row often holds a mean or a count too.
bool adds_up(const TokenRow& total, std::span<const TokenRow> above) {
  int sums_over_others = 0;
  for (std::size_t column = 0; column < total.tokens.size(); ++column) {
    const double stated = number_at(total, column).value_or(0);
    if (stated == 0) continue;
    double sum = 0;
    for (const TokenRow& row : above) sum += number_at(row, column).value_or(0);
    sums_over_others += std::abs(sum / stated - 1) < 1e-9 ? 1 : -1;
  }
  return sums_over_others > 0;
}

bool is_blank_or_bracketed(const std::string& token) {
  return token.empty() || token == "-" || token.ends_with(']') || token.ends_with(')');
}

}  // namespace

std::vector<std::size_t> count_tokens(const TokenRow& row, std::span<const TokenRow> rows) {
  std::vector<std::size_t> counts(row.tokens.size());
  for (const TokenRow& other : rows) {
    for (std::size_t at = 0; at < std::min(counts.size(), other.tokens.size()); ++at) {
      counts[at] += other.tokens[at] == row.tokens[at] ? 1 : 0;
    }
  }
  return counts;
}

void leave_out_units(TokenTable& table, const std::string& name) {
  if (!table.header || table.rows.size() < 3) return;
  const TokenRow& row = table.rows.front();
  const auto counts = count_tokens(row, table.rows);
  // No other row has its tokens, and its words stand above numbers.
  for (std::size_t at = 0; at < row.tokens.size(); ++at) {
    const bool could_be_unit = is_blank_or_bracketed(row.tokens[at]) ||
                               (number_at(table.rows[1], at) && !number_at(row, at));
    if (counts[at] > 1 || !could_be_unit) return;
  }
  const std::string cited = fmt::format("{}:{}: {} below the header", printable(name), row.line,
                                        cite(join(row.tokens, ",")));
  // Words alone, such as auto,auto, may well be a test.
  if (row.tokens.size() == row.fields && std::ranges::none_of(row.tokens, is_blank_or_bracketed)) {
    table.notes.push_back(
        fmt::format("{} was taken as data; if it holds units, give --skip-rows {} --header no",
                    cited, row.line));
    return;
  }
  table.notes.push_back(
      fmt::format("{} was left out as units; if it is data, give --skip-rows {} --header yes",
                  cited, table.header->line - 1));
  table.rows.erase(table.rows.begin());
}

void leave_out_total(TokenTable& table, const std::string& name) {
  if (table.rows.size() < 2) return;
  const TokenRow& last = table.rows.back();
  const auto label = std::ranges::find_if(last.tokens, is_total_label);
  if (label == last.tokens.end() || count_tokens(last, table.rows)[label - last.tokens.begin()] > 1)
    return;
  const bool proven = adds_up(last, std::span(table.rows).first(table.rows.size() - 1));
  table.notes.push_back(fmt::format(
      "{}:{}: the row with {} was {}", printable(name), last.line, cite(*label),
      proven ? "left out as the total of the rows above; if it is data, give --skip-footer 0"
             : "taken as data; if it sums up the rows above, give --skip-footer 1"));
  if (proven) table.rows.pop_back();
}

}  // namespace twinbench::input
