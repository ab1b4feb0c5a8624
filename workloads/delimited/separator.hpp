#pragma once

#include "workloads/delimited/choices.hpp"
#include "workloads/delimited/sample.hpp"

namespace twinbench::delimited {

// Throws InputError where two readings are equally good.
Syntax find_syntax(const Excerpt& start, const Choices& choices, std::vector<std::string>& notes);

std::string_view separator_name(char separator);

}  // namespace twinbench::delimited
