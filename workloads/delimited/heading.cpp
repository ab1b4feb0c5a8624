#include "workloads/delimited/heading.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "workloads/delimited/encoding.hpp"
#include "workloads/delimited/number.hpp"
#include "workloads/delimited/separator.hpp"

namespace twinbench::delimited {
namespace {

// A row's fields in the columns where the body has numbers.
struct Contents {
  std::size_t numbers = 0;
  std::size_t words = 0;

  bool only_words() const { return words > 0 && numbers == 0; }
};

bool is_word(std::string_view field) {
  return !could_be_number(field) && !is_missing_value(field);
}

// The shape of the rows that are surely data.
class Body {
 public:
  explicit Body(const Rows& rows) {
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

  bool has_numbers() const { return !numeric_columns_.empty(); }
  bool fits(const Row& row) const {
    return widths_.contains(row.fields.size()) || row.filled_width() == filled_width_;
  }

  Contents contents(const Row& row) const {
    Contents found;
    for (const std::size_t column : numeric_columns_) {
      if (column >= row.fields.size()) break;
      found.numbers += could_be_number(row.fields[column].text) ? 1 : 0;
      found.words += is_word(row.fields[column].text) ? 1 : 0;
    }
    return found;
  }

  bool is_plain_data(const Row& row) const {
    const Contents found = contents(row);
    return fits(row) && found.words == 0 &&
           (2 * found.numbers > numeric_columns_.size() || row.numbers() == row.fields.size());
  }

 private:
  std::set<std::size_t> widths_;
  std::size_t filled_width_ = 0;
  std::vector<std::size_t> numeric_columns_;
};

std::size_t distinct_names(const Row& row) {
  std::set<std::string_view> names = {""};
  for (const Field& field : row.fields) names.insert(field.text);
  return names.size() - 1;
}

// Of the lines above the data that have text where it has numbers, the one that names most columns.
std::optional<std::size_t> find_header(const Rows& rows, const Body& body) {
  if (!body.has_numbers()) {  // then only a line that stands alone shows itself as a header
    const auto fits = [&](const Row& row) { return body.fits(row); };
    const auto first = std::ranges::find_if(rows, fits);
    if (first + 1 != rows.end() || first->count([](const Field& field) {
          return is_word(field.text) && !is_digit(field.text[0]);
        }) == 0) {
      return std::nullopt;
    }
    return first - rows.begin();
  }
  std::optional<std::size_t> best;
  const auto merit = [&](std::size_t at) {
    return std::pair(body.contents(rows[at]).only_words(), distinct_names(rows[at]));
  };
  for (std::size_t at = 0; at < rows.size() && !body.is_plain_data(rows[at]); ++at) {
    const Contents found = body.contents(rows[at]);
    if (!body.fits(rows[at]) || rows[at].text.starts_with("sep=")) continue;
    if (found.words == 0 && found.numbers > 0 && best && merit(*best).second > 1) break;
    if (found.words > 0 && (!best || merit(at) > merit(*best))) best = at;
  }
  return best;
}

struct Division {
  std::optional<std::size_t> header;
  std::size_t first_data = 0;
};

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
  // A row of units, or a rule of dashes.
  constexpr std::size_t kMostRowsOfUnits = 3;
  while (division.first_data < std::min(rows.size(), *header + 1 + kMostRowsOfUnits) &&
         body.contents(rows[division.first_data]).only_words()) {
    ++division.first_data;
  }
  return division;
}

// Tells of each line that another reader might have taken differently.
void note_doubts(const Excerpt& start, const Rows& rows, const Body& body, Division division,
                 Heading& heading) {
  const auto note = [&](std::size_t at, std::string_view reading, std::string_view flag) {
    const std::string_view text = rows[at].text;
    heading.notes.push_back(fmt::format("{}: {} was taken as {} give --skip-rows {}{}",
                                        start.place(text.data()), cite(text), reading,
                                        start.line_of(text.data()) - 1, flag));
  };
  if (division.header && body.contents(rows[*division.header]).numbers > 0) {
    note(*division.header, "the header, though it holds numbers; if it is data,", " --header no");
  }
  if (division.header && division.first_data > *division.header + 1) {
    const std::string_view text = rows[*division.header + 1].text;
    heading.notes.push_back(fmt::format(
        "{}: {} below the header was left out as units; if it is data, give --skip-rows {}",
        start.place(text.data()), cite(text),
        start.line_of(rows[*division.header].text.data()) - 1));
  }
  for (std::size_t at = 0; at < division.header.value_or(division.first_data); ++at) {
    const Contents found = body.contents(rows[at]);
    if (found.numbers > 0 && found.words == 0 && (!division.header || body.fits(rows[at]))) {
      return note(at, "a title; if it is data,", "");
    }
    if (!division.header && at + 1 == division.first_data && rows[at].filled_width() > 1 &&
        rows[at].numbers() == 0) {
      note(at, "a title, as it lacks the rows' number of fields; if it is the header,",
           " --header yes");
    }
  }
}

std::size_t after_lines(std::string_view text, std::uint64_t lines) {
  std::size_t at = 0;
  for (; lines > 0 && at < text.size(); --lines) {
    at = std::min(text.find_first_of("\r\n", at), text.size() - 1);
    at += text.substr(at).starts_with("\r\n") ? 2 : 1;
  }
  return at;
}

}  // namespace

Heading find_heading(const Excerpt& start, const Choices& choices) {
  Heading heading;
  heading.body_offset = after_lines(start.text, choices.skip_rows.value_or(0));
  const Excerpt rest = start.from(heading.body_offset);
  heading.syntax = find_syntax(rest, choices, heading.notes);
  const Rows rows = sample_rows(rest.text, heading.syntax);
  if (rows.empty()) return heading;

  const Body body(rows);
  const Division division = divide(rows, body, choices);
  if (!choices.skip_rows) note_doubts(start, rows, body, division, heading);
  for (std::size_t at = 0; at < division.first_data; ++at) {
    if (at == division.header) {
      heading.header = rows[at];
    } else {
      heading.titles.push_back(rows[at]);
    }
    const std::size_t end = rows[at].text.data() + rows[at].text.size() - start.text.data();
    heading.body_offset = end + after_lines(start.text.substr(end), 1);
  }
  heading.has_data = division.first_data < rows.size();
  return heading;
}

void require_text(const Excerpt& excerpt) {
  const std::size_t nul = excerpt.text.find('\0');
  if (nul == std::string_view::npos) return;
  throw excerpt.error(
      &excerpt.text[nul],
      "holds a NUL byte, so it is not text, or is UTF-16 without a byte-order mark");
}

std::string decode_file(std::string_view bytes, std::string_view name) {
  const ByteOrderMark mark = find_byte_order_mark(bytes);
  bytes.remove_prefix(mark.size);
  const bool wide = mark.encoding != Encoding::bytes;
  std::string text = wide ? decode_utf16(bytes, mark.encoding) : std::string(bytes);
  if (wide && utf16_size(text) != bytes.size()) {
    throw Excerpt{name, text}.error(text.data() + text.size(), "is not valid UTF-16");
  }
  require_text({name, text});
  return text;
}

}  // namespace twinbench::delimited
