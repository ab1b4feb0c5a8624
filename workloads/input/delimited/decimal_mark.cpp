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
  const auto is_settled = [&] {
    return records_since_mark_ == kRecordsToConfirm || (point_ && syntax_.separator == ',');
  };
  while (!reader.done() && !is_settled()) {
    reader.next([&](std::size_t, const Field& field) { weigh(records, field.text); });
    if (point_ || comma_) ++records_since_mark_;
  }
}

// A field that reads in one way only shows the mark. One that reads in both leaves it open.
void DecimalMarkFinder::weigh(const Excerpt& records, std::string_view field) {
  const auto keep = [&](std::optional<Example>& example) {
    if (!example) example = Example{records.place(field.data()), cite(field)};
  };
  const auto with_point = read_number(field, '.');
  const auto with_comma = read_number(field, ',');
  if (with_point && with_comma) {
    if (with_point->has_fraction) keep(open_point_);
    if (with_comma->has_fraction) keep(open_comma_);
  } else if (with_point && (with_point->has_fraction || with_point->grouped)) {
    keep(point_);
  } else if (with_comma &&
             (with_comma->has_fraction || (with_comma->grouped && syntax_.separator == ';'))) {
    keep(comma_);  // without semicolons, 1.234.567 is more likely a version or an address
  }
}

char DecimalMarkFinder::decide(const Symbols& symbols) const {
  constexpr std::string_view kFlags = "give --decimal point or --decimal comma";
  if (point_ && comma_ && syntax_.separator != ',') {
    throw InputError(fmt::format("{}: {} has a decimal comma, but {} at {} has a point; {}",
                                 comma_->place, comma_->field, point_->field, point_->place,
                                 kFlags));
  }
  if (point_) return '.';
  if (comma_) return ',';
  // Between commas a point is the decimal mark, and so it is in dollars and pounds.
  const bool between_commas = syntax_.separator == ',';
  const auto is_english = [](const auto& each) { return each.second == "$" || each.second == "£"; };
  if (between_commas && (!open_comma_ || std::ranges::any_of(symbols, is_english))) return '.';
  if (const auto& open = open_comma_ ? open_comma_ : open_point_) {
    throw InputError(fmt::format("{}: the mark in {} may be a decimal mark or group thousands; {}",
                                 open->place, open->field, kFlags));
  }
  return '.';
}

}  // namespace twinbench::input
