// Finds the separator by trying each: the one that splits a header, most rows and most numbers out
// of the sample wins. Blanks are weighed last, since they also pad the fields of the others.
#include <algorithm>
#include <optional>
#include <tuple>

#include "workloads/input/delimited/dialect.hpp"
#include "workloads/input/delimited/spelling.hpp"

namespace twinbench::input {
namespace {

constexpr auto kNone = std::string_view::npos;

// The start of a file, as one separator would split it. The counts are of its body.
struct Split {
  char separator;
  std::string_view header;   // a line above the body with a name for each column
  std::string_view example;  // the last row that it splits
  Rows body;
  bool keeps_quotes = true;
  bool splits_most = false;
  bool is_even = true;
  bool has_gaps = false;

  Split(std::string_view text, Syntax syntax, bool any_tokens) : separator(syntax.separator) {
    const Rows rows = sample_rows(text, syntax);
    // In a table of words, only a title or a remark may have a digit.
    body = body_of(rows, [&](const Row& row) {
      return !any_tokens && row.has_digit() && (&row != rows.data() || row.fields.size() > 1);
    });
    std::size_t split_rows = 0;
    for (const Row& row : body) {
      for (const auto [field, quoted] : row.fields) {
        keeps_quotes &= quoted || std::ranges::count(field, '"') % 2 == 0;
        has_gaps |= field.empty();
      }
      is_even &= row.fields.size() == body[0].fields.size();
      if (row.fields.size() > 1) example = row.text;
      splits_most = 2 * (split_rows += row.fields.size() > 1 ? 1 : 0) >= body.size();
    }
    const auto is_name = [&](std::string_view field) {
      return !field.empty() && !is_digit(field[0]) && !read_amount(field) &&
             (separator != kBlanks || field.find(',') == kNone);
    };
    for (auto row = rows.begin(); row != rows.end() && row->text.data() < body[0].text.data();
         ++row) {
      const std::size_t width = row->fields.size();
      const auto is_as_wide = [&](const Row& other) { return other.fields.size() == width; };
      if (std::ranges::all_of(row->fields, is_name, &Field::text) && (width > 1 || is_even) &&
          std::ranges::any_of(body, is_as_wide))
        header = row->text;
    }
  }

  // These two read numbers, which is slow, and most files are settled without.
  std::size_t number_bytes() const {
    std::size_t bytes = 0;
    for (const Row& row : body) {
      for (const Field& field : row.fields)
        bytes += could_be_number(field.text) ? field.text.size() : 0;
    }
    return bytes;
  }
  bool has_loose_commas() const {
    const auto is_loose = [](auto field) {
      return field.find(',') != kNone && !could_be_number(field);
    };
    return std::ranges::any_of(body, [&](const Row& row) { return row.count(is_loose) > 0; });
  }

  bool splits_header() const { return splits_most && !header.empty(); }
  auto merit() const {
    // A title such as "Prices, daily" has commas too, but with blanks after them.
    const bool is_sure =
        splits_header() && is_even && (separator != ',' || header.find(", ") == kNone);
    return std::tuple(keeps_quotes, is_sure, splits_most, number_bytes(), is_even, splits_header());
  }
};

char find_separator(const Excerpt& start, bool comments, const Choices& choices, bool any_tokens) {
  // Excel's "sep=;".
  for (const std::string line : {"sep=,", "sep=;", "sep=\t", "sep=|"}) {
    if (start.text.starts_with(line + '\n') || start.text.starts_with(line + '\r')) return line[4];
  }
  const std::string_view sampled = sampled_lines(start.text, comments);
  std::optional<Split> best;
  for (const char separator : {'\t', ';', '|', ','}) {
    if (sampled.find(separator) == kNone) continue;
    Split split(start.text, {separator, comments}, any_tokens);
    if (!split.example.empty() && (!best || split.merit() > best->merit())) best = std::move(split);
  }
  if (!best) return kBlanks;
  const Split blanks(start.text, {kBlanks, comments}, any_tokens);
  const auto refuse = [&](std::string_view doubt) {
    return start.error(best->example.data(), cite(best->example) + std::string(doubt));
  };
  if (!blanks.example.empty() && !best->splits_header()) {
    // Blanks split "2024-01-01 09:30,5" too, so they must do clearly better.
    if (!best->keeps_quotes && blanks.keeps_quotes) return kBlanks;
    if (best->splits_most ? best->number_bytes() == 0 && blanks.number_bytes() > 0 && blanks.is_even
                          : blanks.number_bytes() >= best->number_bytes()) {
      return kBlanks;
    }
  }
  if (best->separator == '\t' && !best->is_even && blanks.is_even) {
    if (!best->has_gaps) return blanks.number_bytes() > best->number_bytes() ? kBlanks : '\t';
    throw refuse(
        " has tabs that may stand for empty cells or only line up the columns; give "
        "--separator tab or --separator blanks");
  }
  if (best->separator != ',' || blanks.has_loose_commas() || !has_digit(best->example))
    return best->separator;
  // Every comma lies within a word such as 12,5, which is one number or two.
  if (choices.decimal == ',') return kBlanks;
  if (best->splits_header()) return ',';
  if (blanks.splits_header()) return kBlanks;
  if (choices.decimal == '.') return ',';
  throw refuse(
      " has a comma that may part two fields or belong to a number; give --separator "
      "comma or --separator blanks");
}

}  // namespace

Syntax find_syntax(const Excerpt& start, const Choices& choices, bool any_tokens) {
  const bool comments = choices.comments.value_or(true);
  return {
      choices.separator ? *choices.separator : find_separator(start, comments, choices, any_tokens),
      comments};
}

}  // namespace twinbench::input
