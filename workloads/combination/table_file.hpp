#pragma once

#include <optional>
#include <string>

#include "workloads/combination/table.hpp"
#include "workloads/delimited/table.hpp"

namespace twinbench::combination {

inline constexpr std::uint32_t kMostTableRows = 1 << 20;
inline constexpr std::uint32_t kMostValues = 4096;          // in one column
inline constexpr std::uint32_t kMostSymbols = 1 << 20;      // values, of all columns together
inline constexpr std::uint64_t kMostRowSymbols = 1U << 31;  // that, times the rows
inline constexpr std::uint32_t kMostTuples = 1 << 24;       // of one set of columns

// `strength` overrides that of an `N t k v` line. Throws InputError, naming the file as `name`.
Table interpret_table(const delimited::TokenTable& tokens, const std::string& name,
                      std::optional<std::uint32_t> strength);

}  // namespace twinbench::combination
