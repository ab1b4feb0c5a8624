#pragma once

#include <string>

#include "workloads/input/notes.hpp"
#include "workloads/input/tables/cover_table.hpp"

namespace twinbench::input {

// Makes one value of the column's spellings that match. Unless the user has chosen the matching,
// each pair that a reader would take for one gets a note. `name` stands for the file.
void join_alike_values(Column& column, Matching matching, const std::string& name,
                       std::size_t index, Notes& notes);

}  // namespace twinbench::input
