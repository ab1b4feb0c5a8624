#pragma once

#include <span>
#include <string>
#include <vector>

#include "workloads/input/tables/token_table.hpp"

// Rows that a spreadsheet adds to a plan, and that are no tests. In a table any token can be a
// value, so a row is left out only on evidence, and always with a note that gives the flag.
namespace twinbench::input {

// By column, how many of the rows have this row's token.
std::vector<std::size_t> count_tokens(const TokenRow& row, std::span<const TokenRow> rows);

// A row like `,,GB` below the header. `name` stands for the file.
void leave_out_units(TokenTable& table, const std::string& name);
// A last row like `Total,,24`. One that does not add up is kept, with a note.
void leave_out_total(TokenTable& table, const std::string& name);

}  // namespace twinbench::input
