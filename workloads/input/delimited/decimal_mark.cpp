#include "workloads/input/delimited/decimal_mark.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "workloads/input/delimited/number.hpp"

namespace twinbench::input {

void DecimalMarkFinder::read(const Excerpt& records) {
  constexpr std::size_t kRecordsToConfirm = 400;
  // Files of whole numbers are passed over at the speed of a search. Between commas, a decimal
  // comma needs quotes.
  const auto holds = [&](char byte) { return records.text.find(byte) != std::string_view::npos; };
  if (records_since_mark_ == 0 && !holds('.') && !holds(syntax_.separator == ',' ? '"' : ','))
    return;
  RecordReader reader(records.text, syntax_);
  while (!reader.done() && records_since_mark_ < kRecordsToConfirm) {
    reader.next(
        [&](std::size_t column, const Field& field) { weigh(records, column, field.text); });
    if (point_ || comma_) ++records_since_mark_;
  }
}

// A field that reads in one way only shows the mark. One that reads in both leaves it open.
void DecimalMarkFinder::weigh(const Excerpt& records, std::size_t column, std::string_view field) {
  const auto keep = [&](std::optional<Example>& example) {
    if (!example) example = Example{records.place(field.data()), cite(field)};
  };
  const auto with_point = read_number(field, '.');
  const auto with_comma = read_number(field, ',');
  if (with_point && with_comma) {
    if (with_point->has_fraction) keep(open_point_);
    if (with_comma->has_fraction) keep(open_comma_);
    if (column >= spellings_.size()) spellings_.resize(column + 1);
    Spellings& seen = spellings_[column];
    (with_point->has_fraction ? seen.open_point : seen.whole) = true;
  } else if (with_point && (with_point->has_fraction || with_point->grouped)) {
    keep(point_);
  } else if (with_comma &&
             (with_comma->has_fraction || (with_comma->grouped && syntax_.separator == ';'))) {
    keep(comma_);  // without semicolons, 1.234.567 is more likely a version or an address
  }
}

char DecimalMarkFinder::decide(std::vector<std::string>& notes) const {
  constexpr std::string_view kFlags = "give --decimal point or --decimal comma";
  if (point_ && comma_ && syntax_.separator != ',') {
    throw InputError(fmt::format("{}: {} has a decimal comma, but {} at {} has a point; {}",
                                 comma_->place, comma_->field, point_->field, point_->place,
                                 kFlags));
  }
  if (point_) return '.';
  if (comma_) return ',';
  if (open_comma_ && syntax_.separator != ',') {
    throw InputError(fmt::format("{}: the comma in {} may be a decimal mark or group thousands; {}",
                                 open_comma_->place, open_comma_->field, kFlags));
  }
  // A fixed three decimals would also show in 980, as 980.000.
  const bool may_group = syntax_.separator != ',' && std::ranges::any_of(spellings_, [](auto seen) {
                           return seen.open_point && seen.whole;
                         });
  if (open_comma_ || (open_point_ && (syntax_.separator == ';' || may_group))) {
    const Example& example = open_comma_ ? *open_comma_ : *open_point_;
    notes.push_back(fmt::format(
        "{}: {} was read with the {}; if that is wrong, give --decimal comma", example.place,
        example.field, open_comma_ ? "comma grouping thousands" : "point as decimal mark"));
  }
  return '.';
}

}  // namespace twinbench::input
