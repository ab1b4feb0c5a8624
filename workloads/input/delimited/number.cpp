#include "workloads/input/delimited/number.hpp"

#include <array>

#include "workloads/input/encoding.hpp"

namespace twinbench::input {

bool may_hold_other_signs(std::string_view text) {
  constexpr auto kNowhere = std::string_view::npos;
  return text.find('\xE2') != kNowhere || text.find('\xEF') != kNowhere ||
         text.find('\x96') != kNowhere || text.find('\x97') != kNowhere;
}

std::string with_plain_signs(std::string_view field) {
  // The minus sign; the hyphens and dashes that word processors put in its place; its small form;
  // and the two dashes of Windows-1252.
  constexpr auto kSigns = std::to_array<std::string_view>(
      {"\u2212", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\uFE63", "\x96", "\x97"});
  if (!may_hold_other_signs(field)) return std::string(field);
  // A full-width comma stays, since a plain one could split the field.
  const bool is_wide = field.find("\xEF\xBC") != field.npos && field.find("\uFF0C") == field.npos;
  std::string plain = is_wide ? narrow_form(field) : std::string(field);
  for (const std::string_view sign : kSigns) {
    // A number has two at most: its own and its exponent's.
    for (const std::size_t at : {plain.rfind(sign), plain.starts_with(sign) ? 0 : plain.npos}) {
      if (at != plain.npos && plain.compare(at, sign.size(), sign) == 0) {
        plain.replace(at, sign.size(), "-");
      }
    }
  }
  return plain;
}

bool could_be_number(std::string_view field) {
  const auto reads = [](std::string_view text) {
    return read_number(text, '.') || (!text.ends_with(',') && read_number(text, ','));
  };
  return reads(field) || (may_hold_other_signs(field) && reads(with_plain_signs(field)));
}

}  // namespace twinbench::input
