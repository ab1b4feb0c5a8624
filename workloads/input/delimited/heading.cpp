// Divides a file's first rows into titles, header, units and data. A line that could be either
// data or not is refused, unless a flag has settled it.
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "workloads/input/delimited/dialect.hpp"
#include "workloads/input/delimited/spelling.hpp"

namespace twinbench::input {
namespace {

std::size_t distinct_names(const Row& row) {
  std::set<std::string_view> names;
  for (const Field& field : row.fields) {
    if (!is_missing_value(field.text) && !is_digit(field.text[0]) && !read_amount(field.text)) {
      names.insert(field.text);
    }
  }
  return names.size();
}

// Of the lines above the data that have names where it has digits, the one with most names.
const Row* find_header(const Rows& rows, const Body& body) {
  if (rows.size() == 1 && !rows[0].has_amount() && distinct_names(rows[0]) > 0) return rows.data();
  const Row* best = nullptr;
  const auto merit = [&](const Row& row) {
    const Contents found = body.contents(row);
    return std::pair(found.numbers == 0, distinct_names(row));
  };
  for (const Row& row : rows) {
    if (body.is_plain_data(row)) break;
    if (!body.fits(row) || row.text.starts_with("sep=")) continue;
    const Contents found = body.contents(row);
    // A row with digits below a good header is data, and so is all that follows.
    if (found.numbers + found.codes > 0 && best != nullptr && merit(*best).first &&
        merit(*best).second > 1) {
      break;
    }
    if (found.words + found.names > 0 && (best == nullptr || merit(row) > merit(*best)))
      best = &row;
  }
  return best;
}

// As numpy and `nvidia-smi dmon` write it: the first of the comments right above the data that
// have a name for every column.
std::optional<Row> header_in_comments(std::string_view above, char separator, const Body& body) {
  std::optional<Row> header;
  while (!above.empty()) {
    const auto row = row_in_comment(take_line(above), separator);
    if (!row || is_rule(row->text)) continue;
    const Contents found = body.contents(*row);
    if (!body.fits(*row) || found.words == 0 || row->has_amount()) {
      header.reset();
    } else if (!header) {
      header = row;
    }
  }
  return header;
}

// Years, or equal steps as in 0, 1, 2 or, after a label, 400, 450, 500.
bool could_name_columns(const Row& row) {
  std::vector<std::int64_t> values;
  for (const auto [text, quoted] : row.fields) {
    int value = 0;
    const char* const end = text.data() + text.size();
    if (!text.empty() && std::from_chars(text.data(), end, value).ptr == end) {
      values.push_back(value);
    } else if (could_be_number(text)) {
      return false;
    }
  }
  if (values.empty()) return false;
  if (std::ranges::all_of(values, [](auto year) { return year >= 1800 && year <= 2200; }))
    return true;
  if (values.size() < 2 || values[1] <= values[0]) return false;
  const auto step = values[1] - values[0];
  const auto uneven = [&](auto left, auto right) { return right - left != step; };
  return std::ranges::adjacent_find(values, uneven) == values.end() &&
         ((values[0] == 0 && step == 1) ||
          (values.size() > 2 && !could_be_number(row.fields[0].text)));
}

// Whether the first row holds data and yet stands out from the rest as a header would.
bool has_two_readings(const Row& first, bool has_names, const Rows& rows, const Body& body) {
  const Contents found = body.contents(first);
  if (has_names) return distinct_names(first) <= 2 * (found.numbers + found.codes);
  if (&first == &rows.back()) return false;
  const auto has_symbols = [&](const Row& row) {
    return body.contents(row).numbers > row.numbers();
  };
  return found.names > 0 || (has_symbols(first) && std::ranges::count_if(rows, has_symbols) == 1) ||
         (could_name_columns(first) && std::ranges::count_if(rows, could_name_columns) == 1);
}

// Such as `,kg,m` or `,-,-`. A date or a label makes it a row whose numbers are missing.
bool holds_units(const Row& row, const Body& body) {
  const Contents found = body.contents(row);
  const auto is_bracketed = [](auto field) { return field.ends_with(']') || field.ends_with(')'); };
  const std::size_t dashes = row.count([](auto field) { return field == "-" || field.empty(); });
  // The digits of a unit are powers, as in m2, and never stand apart, as in `about 5`.
  const auto has_figure = [](auto field) {
    const std::size_t at = field.find_first_of("0123456789");
    return at != field.npos && (at == 0 || field[at - 1] == ' ') && !field.ends_with(']') &&
           !field.ends_with(')');
  };
  return found.codes == 0 && !row.has_amount() && row.count(has_figure) == 0 &&
         (found.words > 0 ? found.labels == 0 || row.count(is_bracketed) > 0 || found.words > 1
                          : dashes == row.fields.size() && dashes > 1);
}

[[noreturn]] void refuse_line(const Excerpt& start, const Row& row, std::string_view doubt) {
  const std::uint64_t line = start.line_of(row.text.data());
  throw start.error(row.text.data(), fmt::format(fmt::runtime("{0} " + std::string(doubt)),
                                                 cite(row.text), line - 1, line));
}

}  // namespace

Heading find_heading(const Excerpt& start, const Choices& choices, bool any_tokens) {
  Heading heading;
  std::string_view below = start.text;
  for (auto left = choices.skip_rows.value_or(0); left > 0 && !below.empty(); --left) {
    take_line(below);
  }
  heading.body_offset = start.text.size() - below.size();
  const Syntax syntax = heading.syntax =
      find_syntax(start.from(heading.body_offset), choices, any_tokens);
  Rows rows = sample_rows(below, syntax);
  if (rows.empty()) return heading;

  const Body body(body_of(rows, [&](const Row& row) { return !any_tokens && row.has_amount(); }));
  const Row* const end = rows.data() + rows.size();
  const Row* header = any_tokens || choices.header == false ? nullptr : find_header(rows, body);
  const Row* first = header != nullptr ? header : &*std::ranges::find_if(rows, [&](const Row& row) {
    // A spreadsheet pads a title with separators.
    return body.fits(row) && !(any_tokens && row.filled_width() == 1 && body.filled_width > 2);
  });
  if (choices.skip_rows) {
    first = rows.data();
    header =
        header != nullptr && (header == first || body.contents(*first).words > 0) ? first : nullptr;
  }
  if (!any_tokens && !choices.header && has_two_readings(*first, header != nullptr, rows, body)) {
    refuse_line(start, *first, "may be the header or data; give --header yes or --header no");
  }
  if (choices.header == true && !any_tokens) header = first;
  for (const Row* title = rows.data(); title != first; ++title) {
    heading.titles.push_back(*title);
    const bool is_split = syntax.separator != kBlanks && title->filled_width() > 1;
    if (header != nullptr || (any_tokens && !is_split) || title->text.starts_with("sep=")) continue;
    if (!body.is_remark(*title) || (is_split && title + 1 == first && !any_tokens)) {
      refuse_line(start, *title,
                  "has another number of fields than the rows below; if it is a title, give "
                  "--skip-rows {2}, and if not, --skip-rows {1} --odd-rows keep");
    }
  }
  if (header != nullptr) heading.header = *first++;
  for (; header != nullptr && choices.keep_odd_rows != true && first != end; ++first) {
    if (!is_rule(first->text) && !holds_units(*first, body)) break;
    heading.notes.push_back(start.place(first->text.data()) +
                            ": left out as units; if it is data, give --odd-rows keep");
    heading.titles.push_back(*first);
  }
  // Loggers describe their columns in the shape of their rows.
  const Row* const data = std::find_if_not(first, end, [&](Row row) {
    // A field with digits, such as #1001, is judged as a cell.
    for (Field& field : row.fields) field.text = has_digit(field.text) ? "" : field.text;
    return body.contents(row).words > 0;
  });
  if (!any_tokens && data != end && data > first + 1 && body.fits(*first) &&
      choices.keep_odd_rows != true) {
    if (!choices.keep_odd_rows) {
      refuse_line(start, data[-1],
                  "and the rows above it have words where the rest have numbers; give "
                  "--odd-rows skip or --odd-rows keep");
    }
    for (; first != data; ++first) heading.titles.push_back(*first);
  }
  if (first != rows.data()) {
    below = {first[-1].text.data() + first[-1].text.size(), below.data() + below.size()};
    take_line(below);
    heading.body_offset = start.text.size() - below.size();
  }
  if (header == nullptr && !any_tokens && !choices.header) {
    heading.header = header_in_comments({below.data(), first->text.data()}, syntax.separator, body);
  }
  rows.erase(rows.begin(), rows.begin() + (first - rows.data()));
  heading.rows = std::move(rows);
  return heading;
}

void require_comment(const Excerpt& records, std::string_view comment, char separator,
                     const Body& body, bool any_tokens) {
  comment = trim(comment);
  const auto bare = row_in_comment(comment, separator);
  if (!bare) return;
  const Rows whole = sample_rows(comment, {separator, false});
  // Between blanks, the words of `# a remark` are as many as the columns only by chance.
  const bool is_prose = is_blank(comment[1]) && (separator == kBlanks || body.filled_width == 1);
  const bool as_written = !is_prose && !whole.empty() &&
                          (body.widths.empty() || body.fits(whole[0])) &&
                          (any_tokens || whole[0].has_amount() ||
                           has_digit(comment.substr(0, comment.find_first_of(" \t"))));
  if (as_written || body.is_plain_data(*bare)) {
    throw records.error(comment.data(),
                        cite(comment) +
                            " starts with '#' but has the shape of a row; give --comments "
                            "no to read such lines, or --comments yes to leave them out");
  }
}

}  // namespace twinbench::input
