#include "workloads/input/delimited/sample.hpp"

#include <iterator>

namespace twinbench::input {
namespace {

// Calls visit(row) for each row of the sample, and returns the text that it has read.
std::string_view visit_sample(std::string_view text, Syntax syntax, const auto& visit) {
  constexpr std::size_t kMostRows = 400;
  RecordReader reader(text, syntax);
  Row row;
  for (std::size_t rows = 0; !reader.done() && rows < kMostRows;) {
    const std::size_t begin = reader.offset();
    row.fields.clear();
    const Line line = reader.next([&](std::size_t, Field field) { row.fields.push_back(field); });
    if (line == Line::comment) continue;
    if (line != Line::record) break;
    row.text = text.substr(begin, reader.offset() - begin);
    if (row.filled_width() == 0 || is_code_fence(row.text)) continue;
    while (is_line_end(row.text.back())) row.text.remove_suffix(1);
    visit(row);
    ++rows;
  }
  return text.substr(0, reader.offset());
}

}  // namespace

std::size_t Row::filled_width() const {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].text.empty()) --width;
  return width;
}

Rows sample_rows(std::string_view text, Syntax syntax) {
  Rows rows;
  visit_sample(text, syntax, [&](const Row& row) { rows.push_back(row); });
  return rows;
}

std::string_view sampled_lines(std::string_view text, bool comments) {
  return visit_sample(text, {'\n', comments}, [](const Row&) {});
}

std::optional<Row> row_in_comment(std::string_view comment, char separator) {
  comment.remove_prefix(
      std::min(comment.find_first_not_of('#', comment.find('#')), comment.size()));
  const Rows rows = sample_rows(comment, {separator, false});
  return rows.empty() ? std::nullopt : std::optional(rows[0]);
}

Rows body_of(const Rows& rows, const std::function<bool(const Row&)>& holds_data) {
  std::vector<std::reference_wrapper<const Row>> data;
  std::ranges::copy_if(rows, std::back_inserter(data), holds_data);
  if (data.empty()) data.assign(rows.begin(), rows.end());
  return {data.begin() + std::ssize(data) / 2, data.end()};
}

Body::Body(const Rows& rows) {
  struct Tally {
    int numbers = 0, codes = 0, text = 0;
  };
  std::vector<Tally> tallies;
  for (const Row& row : rows) {
    widths.insert(row.fields.size());
    filled_width = std::max(filled_width, row.filled_width());
    tallies.resize(filled_width);
    for (std::size_t column = 0, width = row.filled_width(); column < width; ++column) {
      const std::string_view field = row.at(column);
      if (is_bare_number(field)) {
        tallies[column].numbers += 2;
      } else if (const auto amount = read_amount(field)) {
        tallies[column].numbers += amount->symbol.empty() ? 2 : 1;  // 3M may be a name
      } else if (!is_missing_value(field)) {
        ++(has_digit(field) ? tallies[column].codes : tallies[column].text);
      }
    }
  }
  for (const auto [numbers, codes, text] : tallies) {
    kinds.push_back(numbers > codes + text ? Kind::numbers
                    : text > 0             ? Kind::text
                    : codes > 0            ? Kind::codes
                                           : Kind::empty);
  }
}

bool Body::fits(const Row& row) const {
  return widths.contains(row.fields.size()) || row.filled_width() == filled_width;
}

Contents Body::contents(const Row& row) const {
  Contents found;
  std::string_view last_word;
  for (std::size_t column = 0; column < std::min(kinds.size(), row.fields.size()); ++column) {
    const std::string_view field = row.fields[column].text;
    if (is_missing_value(field)) continue;
    if (kinds[column] == Kind::text) ++found.labels;
    if (kinds[column] == Kind::codes) ++(has_digit(field) ? found.codes : found.names);
    if (kinds[column] != Kind::numbers || field == last_word) continue;
    const bool is_amount = read_amount(field).has_value();
    ++(is_amount ? found.numbers : found.words);
    if (!is_amount) last_word = field;
  }
  return found;
}

bool Body::is_plain_data(const Row& row) const {
  const Contents found = contents(row);
  const std::size_t columns = std::ranges::count(kinds, Kind::numbers);
  return fits(row) && found.words == 0 &&
         (columns == 0 ? found.codes > 0
                       : 2 * found.numbers > columns || row.numbers() == row.fields.size());
}

bool Body::is_remark(const Row& row) const {
  if (fits(row)) return false;
  // A row may have been typed with another separator. "Sales 2024" is none.
  for (const char separator : {',', ';', '\t', '|', kBlanks}) {
    for (const Row& other : sample_rows(row.text, {separator, false})) {
      if (is_plain_data(other) && (separator != kBlanks || other.numbers() == other.fields.size()))
        return false;
    }
  }
  if (row.filled_width() == 1 ? row.numbers() == 0 : !row.has_amount()) return true;
  const bool ends_like_row = kinds.back() != Kind::numbers || read_amount(row.fields.back().text);
  return contents(row).words > 0 && (row.fields.size() < filled_width || !ends_like_row);
}

}  // namespace twinbench::input
