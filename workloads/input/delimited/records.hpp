#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "workloads/input/excerpt.hpp"

// Splits delimited text as RFC 4180 does, but forgives padding and a quote within a field.
namespace twinbench::input {

inline constexpr char kBlanks = ' ';  // as a separator: any run of spaces and tabs

// How text falls into records and fields.
struct Syntax {
  char separator = ',';
  bool comments = true;  // lines that start with '#' are left out
  friend auto operator<=>(const Syntax&, const Syntax&) = default;
};

struct Field {
  std::string_view text;  // without padding and quotes; quotes within are still doubled
  bool quoted = false;
};

enum class Line {
  record,  // a blank line is a record of one empty field
  comment,
  unclosed_quote,  // the text ends within quotes
  stray_quote,     // quotes run over a line end, and do not close at the end of a field
};

// Whether the text starts with a spreadsheet's error value, such as #N/A or #DIV/0!.
bool starts_with_error_value(std::string_view text);
// NA, NaN, null, #DIV/0! and the like, which stand where a number is missing.
bool is_missing_value(std::string_view field);
// A record like "```csv", which comes along when a table is copied from a chat or a README. It
// counts as a blank line.
bool is_code_fence(std::string_view record);
// Such as "-----+-----", which databases print below a header.
bool is_rule(std::string_view line);
// The field's text in UTF-8, with doubled quotes made single.
std::string token_of(const Field& field);
// The cause, for a Line that is neither a record nor a comment.
std::string_view quote_problem(Line line);

// It copies nothing: fields point into the text. The reference parser spends its time here.
class RecordReader {
 public:
  RecordReader(std::string_view text, Syntax syntax)
      : begin_(text.data()),
        at_(begin_),
        end_(begin_ + text.size()),
        syntax_(syntax),
        other_separator_(syntax.separator == kBlanks ? '\t' : syntax.separator) {}

  bool done() const { return at_ == end_; }
  std::size_t offset() const { return at_ - begin_; }
  // For a caller that has dealt with the lines before `line`.
  void skip_to(const char* line) { at_ = line; }
  // Whether a field that is not within quotes ends there.
  bool ends_field(const char* at) const {
    return at == end_ || *at == syntax_.separator || is_line_end(*at) || *at == other_separator_;
  }

  // Reads one line, or more where quotes hold line ends. Calls visit(column, field) for each field.
  template <typename Visit>
  Line next(Visit&& visit) {
    return next(visit, [](std::size_t, const char* start) { return start; });
  }

  // The same, with a shortcut. Before each field, take(column, start) may deal with all of it,
  // and return the separator or line end that follows. It returns `start` to leave it to `visit`.
  template <typename Visit, typename Take>
  Line next(Visit&& visit, Take&& take) {
    skip_padding();
    if (at_ != end_ && *at_ == '#' && syntax_.comments && !starts_with_error_value({at_, end_})) {
      while (at_ != end_ && !is_line_end(*at_)) ++at_;
      skip_line_end();
      return Line::comment;
    }
    for (std::size_t column = 0;; ++column) {
      if (const char* const taken = take(column, at_); taken != at_) {
        at_ = taken;
      } else {
        Field field;
        if (at_ != end_ && *at_ == '"') {
          if (const Line line = read_quoted(field); line != Line::record) return line;
        } else {
          field.text = read_plain(at_);
        }
        visit(column, field);
      }
      if (at_ == end_ || is_line_end(*at_)) break;
      ++at_;
      skip_padding();
      if (syntax_.separator == kBlanks && (at_ == end_ || is_line_end(*at_))) break;
    }
    skip_line_end();
    return Line::record;
  }

 private:
  bool at_field_end() const { return ends_field(at_); }

  void skip_padding() {
    while (at_ != end_ && (*at_ == ' ' || (*at_ == '\t' && syntax_.separator != '\t'))) ++at_;
  }

  void skip_line_end() {
    if (at_ != end_ && *at_++ == '\r' && at_ != end_ && *at_ == '\n') ++at_;
  }

  std::string_view read_plain(const char* start) {
    while (!at_field_end()) ++at_;
    const char* stop = at_;
    while (stop != start && is_blank(stop[-1])) --stop;
    return {start, static_cast<std::size_t>(stop - start)};
  }

  Line read_quoted(Field& field) {
    const char* const start = at_++;
    bool spans_lines = false;
    for (;; ++at_) {
      if (at_ == end_) return Line::unclosed_quote;
      spans_lines |= is_line_end(*at_);
      if (*at_ == '"' && (++at_ == end_ || *at_ != '"')) break;
    }
    field = {trim({start + 1, at_ - 1}), true};
    if (syntax_.separator != kBlanks) skip_padding();
    if (at_field_end()) return Line::record;
    // More follows the closing quote, as in "5" disk, so the quotes are part of the text.
    field = {read_plain(start), false};
    return spans_lines ? Line::stray_quote : Line::record;
  }

  const char* begin_;
  const char* at_;
  const char* end_;
  Syntax syntax_;
  char other_separator_;  // a tab where blanks separate, else the same again
};

}  // namespace twinbench::input
