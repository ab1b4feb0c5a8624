#include "workloads/input/delimited/heading.hpp"

#include <algorithm>
#include <set>

#include "workloads/input/delimited/number.hpp"
#include "workloads/input/delimited/spelling.hpp"

namespace twinbench::input {
namespace {

std::size_t distinct_names(const Row& row) {
  std::set<std::string_view> names = {""};
  for (const Field& field : row.fields) names.insert(field.text);
  return names.size() - 1;
}

// Such as `CO2 [ppm]` above `412 ppm`.
bool names_unit_of(const Row& header, const Row& row) {
  const UnitSymbols symbols = unit_symbols_in(header);
  for (std::size_t at = 0; at < std::min(symbols.size(), row.fields.size()); ++at) {
    if (plain_spelling(row.fields[at].text, symbols[at])) return true;
  }
  return false;
}

// It shows itself only by standing alone, or by having no digit above dates, prices and the like.
// In a table that proves nothing: Linux may stand above Windows 10.
std::optional<std::size_t> find_header_without_numbers(const Rows& rows, const Body& body) {
  const auto first = std::ranges::find_if(rows, [&](const Row& row) { return body.fits(row); });
  if (names_unit_of(*first, rows.back())) return first - rows.begin();
  const std::size_t names = first->count(
      [](const Field& field) { return is_word(field.text) && !is_digit(field.text[0]); });
  const bool found = first + 1 == rows.end()
                         ? names > 0
                         : !body.takes_any_tokens() && names == first->filled_width() &&
                               !first->has_digit() &&
                               std::all_of(first + 1, rows.end(), std::mem_fn(&Row::has_digit));
  return found ? std::optional<std::size_t>(first - rows.begin()) : std::nullopt;
}

// Of the lines above the data that have text where it has numbers, the one that names most columns.
std::optional<std::size_t> find_header(const Rows& rows, const Body& body) {
  if (!body.has_numbers()) return find_header_without_numbers(rows, body);
  std::optional<std::size_t> best;
  const auto merit = [&](std::size_t at) {
    return std::pair(body.contents(rows[at]).only_words(), distinct_names(rows[at]));
  };
  for (std::size_t at = 0; at < rows.size() && !body.is_plain_data(rows[at]); ++at) {
    const Contents found = body.contents(rows[at]);
    if (!body.fits(rows[at]) || rows[at].text.starts_with("sep=")) continue;
    // A row of numbers and gaps below a good header is data, and so is all that follows.
    if (found.words == 0 && found.numbers > 0 && best && merit(*best).second > 1) break;
    if (found.words > 0 && (!best || merit(at) > merit(*best))) best = at;
  }
  return best;
}

// Such as "-----+-----", which databases print below a header.
bool is_rule(std::string_view line) {
  constexpr auto kNowhere = std::string_view::npos;
  return line.find_first_not_of("-=+|:,; \t") == kNowhere &&
         (line.find("---") != kNowhere || line.find("===") != kNowhere);
}

// Such as ",-,-", where no column has a unit.
bool has_only_dashes(const Row& row) {
  return row.fields.size() > 1 && std::ranges::all_of(row.fields, [](const Field& field) {
           return field.text.empty() || field.text == "-";
         });
}

// With --skip-rows there are no titles, so only the first row can be the header.
Division divide(const Rows& rows, const Body& body, const Choices& choices) {
  const auto after = [](std::size_t header) { return Division{header, header + 1}; };
  if (choices.skip_rows) {
    const bool found = body.contents(rows[0]).words > 0 || find_header(rows, body) == 0U;
    return choices.header.value_or(found) ? after(0) : Division{};
  }
  const auto header = choices.header == false ? std::nullopt : find_header(rows, body);
  if (!header) {
    const std::size_t first =
        std::ranges::find_if(rows, [&](const Row& row) { return body.fits(row); }) - rows.begin();
    return choices.header == true ? after(first) : Division{std::nullopt, first};
  }
  Division division = after(*header);
  // A row of units, or a rule of dashes. Where any token is a value, "auto" is no unit.
  const auto is_left_out = [&](const Row& row) {
    if (is_rule(row.text)) return true;
    return !choices.any_tokens && (has_only_dashes(row) || (body.contents(row).only_words() &&
                                                            !names_unit_of(rows[*header], row)));
  };
  constexpr std::size_t kMostRowsOfUnits = 3;
  while (division.first_data < std::min(rows.size(), *header + 1 + kMostRowsOfUnits) &&
         is_left_out(rows[division.first_data])) {
    ++division.first_data;
  }
  return division;
}

}  // namespace

Heading find_heading(const Excerpt& start, const Choices& choices) {
  Heading heading;
  std::string_view below = start.text;
  for (auto left = choices.skip_rows.value_or(0); left > 0 && !below.empty(); --left) {
    take_line(below);
  }
  heading.body_offset = start.text.size() - below.size();
  const Excerpt rest = start.from(heading.body_offset);
  heading.syntax = find_syntax(rest, choices, heading.notes);
  const Rows rows = sample_rows(rest.text, heading.syntax);
  if (rows.empty()) return heading;

  const Body body(rows, choices.any_tokens);
  const Division division = divide(rows, body, choices);
  if (!choices.skip_rows) note_doubts(division, start, rows, body, choices, heading.notes);
  for (std::size_t at = 0; at < division.first_data; ++at) {
    if (at == division.header) {
      heading.header = rows[at];
    } else {
      heading.titles.push_back(rows[at]);
    }
    below = {rows[at].text.data() + rows[at].text.size(), start.text.data() + start.text.size()};
    take_line(below);
    heading.body_offset = start.text.size() - below.size();
  }
  heading.has_data = division.first_data < rows.size();
  return heading;
}

}  // namespace twinbench::input
