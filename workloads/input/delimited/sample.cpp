#include "workloads/input/delimited/sample.hpp"

namespace twinbench::input {

std::size_t Row::filled_width() const {
  std::size_t width = fields.size();
  while (width > 0 && fields[width - 1].text.empty()) --width;
  return width;
}

std::size_t Row::numbers() const {
  return count([](const Field& field) { return could_be_number(field.text); });
}

Rows sample_rows(std::string_view text, Syntax syntax, bool* broken) {
  constexpr std::size_t kMostRows = 400;
  Rows rows;
  std::vector<Field> fields;
  for (RecordReader reader(text, syntax); !reader.done() && rows.size() < kMostRows;) {
    const std::size_t begin = reader.offset();
    fields.clear();
    const Line line = reader.next([&](std::size_t, Field field) { fields.push_back(field); });
    if (line == Line::comment) continue;
    if (broken != nullptr) *broken = line != Line::record;
    if (line != Line::record) break;
    Row row{text.substr(begin, reader.offset() - begin), fields};
    if (row.filled_width() == 0 || is_code_fence(row.text)) continue;
    while (is_line_end(row.text.back())) row.text.remove_suffix(1);
    rows.push_back(std::move(row));
  }
  return rows;
}

Rows body_of(const Rows& rows, const std::function<bool(const Row&)>& holds_data) {
  std::vector<const Row*> chosen;
  for (const Row& row : rows) {
    if (holds_data(row)) chosen.push_back(&row);
  }
  if (chosen.empty()) {
    for (const Row& row : rows) chosen.push_back(&row);
  }
  Rows body;
  for (std::size_t at = chosen.size() / 2; at < chosen.size(); ++at) body.push_back(*chosen[at]);
  return body;
}

bool is_word(std::string_view field) {
  return !could_be_number(field) && !is_missing_value(field);
}

Body::Body(const Rows& rows, bool any_tokens) : any_tokens_(any_tokens) {
  // A column holds numbers if more than a third of what it holds are numbers.
  std::vector<int> numbers_over_words;
  for (const Row& row : body_of(rows, [](const Row& each) { return each.numbers() > 0; })) {
    widths_.insert(row.fields.size());
    filled_width_ = std::max(filled_width_, row.filled_width());
    numbers_over_words.resize(std::max(numbers_over_words.size(), row.fields.size()));
    for (std::size_t column = 0; column < row.fields.size(); ++column) {
      const std::string_view field = row.fields[column].text;
      numbers_over_words[column] += could_be_number(field) ? 2 : is_missing_value(field) ? 0 : -1;
    }
  }
  for (std::size_t column = 0; column < numbers_over_words.size(); ++column) {
    if (numbers_over_words[column] > 0) numeric_columns_.push_back(column);
  }
}

bool Body::fits(const Row& row) const {
  // A spreadsheet pads a title with separators.
  if (any_tokens_ && row.filled_width() == 1 && filled_width_ > 2) return false;
  return widths_.contains(row.fields.size()) || row.filled_width() == filled_width_;
}

Contents Body::contents(const Row& row) const {
  Contents found;
  for (const std::size_t column : numeric_columns_) {
    if (column >= row.fields.size()) break;
    found.numbers += could_be_number(row.fields[column].text) ? 1 : 0;
    found.words += is_word(row.fields[column].text) ? 1 : 0;
  }
  return found;
}

bool Body::is_plain_data(const Row& row) const {
  const Contents found = contents(row);
  return fits(row) && found.words == 0 &&
         (2 * found.numbers > numeric_columns_.size() || row.numbers() == row.fields.size());
}

}  // namespace twinbench::input
