// The ways in which a heading is known to be misread, each as a note. None changes the reading.
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "workloads/input/delimited/heading.hpp"
#include "workloads/input/delimited/number.hpp"

namespace twinbench::input {
namespace {

// Such as 2024-01-01 above 2024-01-02.
bool has_field_like_that_below(const Row& row, const Row& below) {
  const auto alike = [](char a, char b) { return a == b || (is_digit(a) && is_digit(b)); };
  for (std::size_t at = 0; at < std::min(row.fields.size(), below.fields.size()); ++at) {
    const std::string_view text = row.fields[at].text;
    if (!text.empty() && is_digit(text[0]) &&
        std::ranges::equal(text, below.fields[at].text, alike)) {
      return true;
    }
  }
  return false;
}

// Years, or 0, 1, 2 as pandas names columns, perhaps after the name of an index.
bool counts_up(const Row& row) {
  const std::size_t first = could_be_number(row.fields[0].text) ? 0 : 1;
  if (row.fields.size() < first + 2) return false;
  const std::string_view text = row.fields[first].text;
  std::size_t value = 0;
  std::from_chars(text.data(), text.data() + text.size(), value);
  if (value != 0 && (value < 1800 || value > 2200)) return false;
  for (std::size_t at = first; at < row.fields.size(); ++at) {
    if (row.fields[at].text != std::to_string(value++)) return false;
  }
  return true;
}

struct Doubts : Division {
  const Excerpt& start;
  const Rows& rows;
  const Body& body;
  std::vector<std::string>& notes;

  void about_header() {
    if (!header) return;
    const Row& names = rows[*header];
    if (body.contents(names).numbers > 0) {
      note(*header, "the header, though it holds numbers; if it is data,", " --header no");
    } else if (first_data < rows.size() && has_field_like_that_below(names, rows[first_data])) {
      note(*header, "the header, though it looks like a row; if it is data,", " --header no");
    }
    if (first_data == *header + 1) return;
    const std::string_view units = rows[*header + 1].text;
    notes.push_back(fmt::format(
        "{}: {} below the header was left out as units; if it is data, give --skip-rows {}",
        start.place(units.data()), cite(units), start.line_of(names.text.data()) - 1));
  }

  void about_titles() {
    for (std::size_t at = 0; at < header.value_or(first_data); ++at) {
      const Contents found = body.contents(rows[at]);
      if (found.numbers > 0 && found.words == 0 && (!header || body.fits(rows[at]))) {
        return note(at, "a title; if it is data,", "");
      }
      if (!header && at + 1 == first_data && rows[at].filled_width() > 1 &&
          rows[at].numbers() == 0) {
        note(at, "a title, as it lacks the rows' number of fields; if it is the header,",
             " --header yes");
      }
    }
  }

  void about_numbers_as_names() {
    if (header || first_data + 1 >= rows.size() || !counts_up(rows[first_data])) return;
    if (std::ranges::count_if(rows, counts_up) > 1) return;
    note(first_data, "data; if it is the header,", " --header yes");
  }

  // Loggers write settings such as "Interval,60" above the header, in the shape of their rows.
  void about_names_among_data() {
    if (!body.has_numbers()) return;
    const auto is_name = [](const Field& field) {
      // CH1 is a name; $5 is not.
      return is_word(field.text) && (std::isalpha(static_cast<unsigned char>(field.text[0])) != 0 ||
                                     std::ranges::none_of(field.text, is_digit));
    };
    for (std::size_t at = first_data + 1; at + 1 < rows.size(); ++at) {
      const Row& row = rows[at];
      const bool repeats_header = header && row.text == rows[*header].text;
      if (body.fits(row) && row.filled_width() > 1 && row.count(is_name) == row.filled_width() &&
          !repeats_header) {
        return note(at, "data; if it is the header and the lines above are titles,", "");
      }
    }
  }

  void note(std::size_t at, std::string_view reading, std::string_view flag) {
    const std::string_view text = rows[at].text;
    notes.push_back(fmt::format("{}: {} was taken as {} give --skip-rows {}{}",
                                start.place(text.data()), cite(text), reading,
                                start.line_of(text.data()) - 1, flag));
  }
};

}  // namespace

void note_doubts(Division division, const Excerpt& start, const Rows& rows, const Body& body,
                 const Choices& choices, std::vector<std::string>& notes) {
  Doubts doubts{division, start, rows, body, notes};
  doubts.about_header();
  doubts.about_titles();
  if (!choices.any_tokens) {
    if (!choices.header) doubts.about_numbers_as_names();
    doubts.about_names_among_data();
  }
}

}  // namespace twinbench::input
