#pragma once

#include <span>
#include <vector>

#include "workloads/input/delimited/records.hpp"
#include "workloads/text/records.hpp"

namespace twinbench::text {

// Each automaton marks a field's first byte that is no padding, or the separator that ends an empty
// one. A blank line has no field, a comment has one, and an empty field at a line's end has no
// mark.
std::vector<Lookup> make_lookups(std::span<const input::Syntax> syntaxes);

}  // namespace twinbench::text
