#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "workloads/input/delimited/records.hpp"
#include "workloads/input/delimited/sample.hpp"

// Numbers written for people: with a typeset minus sign, in full-width digits, or with the unit
// that their header names. They are made plain in reading, so that no parser needs to know of them.
namespace twinbench::input {

// By column, in the file's own encoding; empty where the header names no unit.
using UnitSymbols = std::vector<std::string>;

// From names like `power [W]`, `Mass (kg)`, `mass_kg`, `T/K`, `Price in EUR` and `Load %`.
UnitSymbols unit_symbols_in(const Row& header);

// The field as read_number takes it, if it is a number that is not yet written so.
std::optional<std::string> plain_spelling(std::string_view field, std::string_view symbol);

// Rewrites such fields in whole records, padded with blanks so that no other byte moves, and blanks
// out code fences. Returns whether there were any.
bool respell_numbers(std::span<char> records, Syntax syntax, const UnitSymbols& symbols);

}  // namespace twinbench::input
