#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "workloads/input/delimited/records.hpp"

// Numbers written for people, such as `−5`, `(1,200.50)`, `$5` or `12 kg`. They are made plain in
// reading, so that no parser needs to know of them.
namespace twinbench::input {

// A field with a quantity in it.
struct Amount {
  std::string number;  // with a plain sign; its marks may still be amiss, as in 1,23,4
  std::string symbol;  // what stood around it, in UTF-8
};

// Null for a word, and for dates, times and identifiers such as `A12`, `1.2.3` or `12 Main St`.
std::optional<Amount> read_amount(std::string_view field);
// Such as `$`, `R$` or `EUR`.
bool is_currency(std::string_view symbol);
// Whether it is a number with either decimal mark, and with no symbol but a currency. "1," is not:
// that comma is a separator.
bool could_be_number(std::string_view field);

// From a name like `power [W]`, `Mass (kg)`, `mass_kg`, `T/K`, `Price in EUR` or `Load %`.
std::string_view symbol_in(std::string_view name);

// The symbols that numbers may carry, each with its column.
using Symbols = std::set<std::pair<std::size_t, std::string>>;
inline constexpr std::size_t kEveryColumn = ~std::size_t{0};

// Rewrites such numbers in whole records, padded with blanks so that no other byte moves, and
// blanks out code fences. Returns whether there were any.
bool respell_numbers(std::span<char> records, Syntax syntax, const Symbols& symbols);
// False only if that would change nothing. It is quick, and needs no copy of the records.
bool may_respell(std::string_view records, Syntax syntax, const Symbols& symbols);

}  // namespace twinbench::input
