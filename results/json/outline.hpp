#pragma once

#include <string_view>
#include <vector>

// Where the bulky values of a result file lie, found without parsing it, so that the parser can be
// spared them. Each view holds a value with its brackets.
namespace twinbench {

struct BulkyValue {
  enum class Kind {
    rows,
    cpu_seconds,
    answer,
    telemetry
  } kind;  // rows: the top-level "benchmarks"
  std::string_view text;
};

// In the file's order. Throws InputError if it is nested too deeply: the parser takes any nesting,
// but copying and comparing values recurse.
std::vector<BulkyValue> find_bulky_values(std::string_view text);

}  // namespace twinbench
