// Finds the separator by trying each: the one that splits a header, most rows and most numbers out
// of the sample wins. Blanks are weighed last, since they also pad the fields of the others.
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <tuple>

#include "workloads/input/delimited/heading.hpp"
#include "workloads/input/delimited/number.hpp"

namespace twinbench::input {
namespace {

bool holds(const Field& field, std::string_view any_of) {
  return field.text.find_first_of(any_of) != std::string_view::npos;
}

// The start of a file, as one separator would split it.
struct Split {
  char separator;
  bool broken = false;  // a quote cut the sample short
  Rows rows;
  Rows body;
  std::size_t number_bytes = 0;  // these three are of the body
  std::size_t split_rows = 0;
  bool has_lone_quotes = false;

  Split(std::string_view text, Syntax syntax)
      : separator(syntax.separator),
        rows(sample_rows(text, syntax, &broken)),
        body(body_of(rows, &Row::has_digit)) {
    // In a table of words, only a title may have a digit.
    const auto is_whole = [](const Row& row) { return row.fields.size() == 1; };
    if (Rows later = body_of(rows, [](const Row&) { return true; });
        later.size() > 1 && std::ranges::all_of(body, is_whole) &&
        std::ranges::none_of(later, is_whole)) {
      body = std::move(later);
    }
    for (const Row& row : body) {
      for (const Field& field : row.fields) {
        if (could_be_number(field.text)) number_bytes += field.text.size();
        has_lone_quotes |= !field.quoted && std::ranges::count(field.text, '"') % 2 == 1;
      }
      split_rows += row.fields.size() > 1 ? 1 : 0;
    }
  }

  std::size_t width() const { return body.empty() ? 0 : body.back().fields.size(); }
  bool mostly_split() const { return 2 * split_rows >= body.size(); }
  bool even() const {
    return std::ranges::all_of(body, [&](const Row& row) { return row.fields.size() == width(); });
  }
  bool any_field(const std::function<bool(const Field&)>& test) const {
    return std::ranges::any_of(body, [&](const Row& row) { return row.count(test) > 0; });
  }
  // A line above the body that could name its columns, or null.
  const Row* names() const {
    const auto found = std::ranges::find_if(rows, [&](const Row& row) {
      const auto is_name = [&](const Field& field) {
        return !is_missing_value(field.text) && !is_digit(field.text[0]) &&
               (separator != kBlanks || !holds(field, ","));
      };
      return row.text.data() < body[0].text.data() && row.fields.size() == width() &&
             row.numbers() == 0 && row.count(is_name) == width();
    });
    return found == rows.end() ? nullptr : &*found;
  }
  bool has_names() const { return names() != nullptr; }
  // A title such as "Prices, daily" has commas too, but with blanks after them.
  bool has_sure_header() const {
    const Row* header = width() > 1 && even() ? names() : nullptr;
    return header != nullptr &&
           (separator != ',' || header->text.find(", ") == std::string_view::npos);
  }
  // Whether it splits what the other keeps between quotes.
  bool cuts_quotes_of(const Split& other) const {
    return has_lone_quotes && !other.has_lone_quotes && !other.broken;
  }
  bool beats(const Split& other) const {
    if (cuts_quotes_of(other) || other.cuts_quotes_of(*this)) return !has_lone_quotes;
    return std::tuple(has_sure_header(), mostly_split(), number_bytes, even()) >
           std::tuple(other.has_sure_header(), other.mostly_split(), other.number_bytes,
                      other.even());
  }
};

// Commas that all lie within words such as 12,5 may be decimal marks.
char comma_or_blanks(const Excerpt& start, const Split& comma, const Split& blanks,
                     const Choices& choices, std::vector<std::string>& notes) {
  if (blanks.any_field([](const Field& f) { return holds(f, ",") && !could_be_number(f.text); })) {
    return ',';
  }
  if (choices.decimal == ',') return kBlanks;
  const auto is_split = [](const Row& row) { return row.fields.size() > 1; };
  if (comma.width() > 1 && comma.has_names()) return ',';
  // Nothing but the numbers is left to go by: "12,5" is one of them, or two.
  const std::string_view example = std::ranges::find_if(comma.body, is_split)->text;
  if (blanks.split_rows > 0) {
    // In "1,5 2,5" the comma would make one field of "5 2".
    const bool joins_numbers = std::ranges::any_of(comma.body, [](const Row& row) {
      return row.fields.size() > 2 && holds(row.fields[1], " \t");
    });
    if (joins_numbers || comma.number_bytes == 0 || blanks.has_names()) return kBlanks;
    if (choices.decimal == '.') return ',';
  } else if (choices.decimal == '.') {
    return ',';
  } else if (comma.even() && !blanks.has_names()) {
    notes.push_back(
        fmt::format("{}: {} was split at the comma; if it is one number, give --separator blanks",
                    start.place(example.data()), cite(example)));
    return ',';
  }
  throw start.error(example.data(),
                    fmt::format("a comma in {} may part two fields or belong to a number; give "
                                "--separator comma or --separator blanks",
                                cite(example)));
}

// Runs of tabs may line up columns, or stand for empty cells.
char tab_or_blanks(const Excerpt& start, const Split& tab, const Split& blanks) {
  constexpr std::size_t kRowsThatRuleOutChance = 8;
  if (tab.even() || !blanks.even()) return '\t';
  if (blanks.body.size() >= kRowsThatRuleOutChance) return kBlanks;
  if (!tab.any_field([](const Field& field) { return field.text.empty(); })) {
    return blanks.number_bytes > tab.number_bytes ? kBlanks : '\t';
  }
  throw start.error(tab.body[0].text.data(),
                    "runs of tabs may stand for empty cells or only line up the columns; give "
                    "--separator tab or --separator blanks");
}

// Blanks split "2024-01-01 09:30,5" too, so they must do clearly better than another separator.
bool blanks_fit_better(const Split& blanks, const Split& best) {
  if (blanks.split_rows == 0) return false;
  if (best.cuts_quotes_of(blanks)) return true;
  if (best.width() > 1 && best.has_names()) return false;
  if (!best.mostly_split()) return blanks.number_bytes >= best.number_bytes;
  return best.number_bytes == 0 && blanks.number_bytes > 0 && blanks.even() &&
         (best.separator == ',' || 2 * blanks.body[0].numbers() > blanks.width());
}

// Excel's "sep=;".
std::optional<char> declared_separator(std::string_view text) {
  if (text.size() < 6 || !text.starts_with("sep=") || !is_line_end(text[5])) return std::nullopt;
  const bool known = std::string_view(",;\t|").find(text[4]) != std::string_view::npos;
  return known ? std::optional(text[4]) : std::nullopt;
}

// Where nearly every line starts with '#' and no blank, as #ff8800 and #17 do, those are data.
bool has_comments(std::string_view text) {
  const Rows rows = sample_rows(text, {kBlanks, false});
  const auto tagged = std::ranges::count_if(rows, [](const Row& row) {
    const std::string_view word = row.fields[0].text;
    return word.size() > 1 && word[0] == '#' && word[1] != '#' && row.has_digit();
  });
  return tagged < 2 || tagged + 1 < std::ssize(rows) || rows.back().text[0] != '#';
}

char find_separator(const Excerpt& start, bool comments, const Choices& choices,
                    std::vector<std::string>& notes) {
  const Split blanks(start.text, {kBlanks, comments});
  std::optional<Split> best;
  for (const char separator : {'\t', ';', '|', ','}) {
    if (start.text.find(separator) == std::string_view::npos) continue;
    Split split(start.text, {separator, comments});
    if (split.split_rows > 0 && (!best || split.beats(*best))) best = std::move(split);
  }
  if (!best) return kBlanks;
  if (blanks.body.empty()) return best->separator;
  if (blanks_fit_better(blanks, *best)) return kBlanks;
  if (best->separator == ',') return comma_or_blanks(start, *best, blanks, choices, notes);
  if (best->separator == '\t') return tab_or_blanks(start, *best, blanks);
  return best->separator;
}

}  // namespace

Syntax find_syntax(const Excerpt& start, const Choices& choices, std::vector<std::string>& notes) {
  const bool comments = start.text.find('#') == std::string_view::npos || has_comments(start.text);
  auto separator = choices.separator ? choices.separator : declared_separator(start.text);
  if (!separator) separator = find_separator(start, comments, choices, notes);
  return {*separator, comments};
}

}  // namespace twinbench::input
