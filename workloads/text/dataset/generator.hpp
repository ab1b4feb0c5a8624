#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "workloads/text/dataset/unit.hpp"

// Made-up market data. The same seed gives the same bytes on every machine.
namespace twinbench::text {

enum class Rows {
  tidy,          // four short numbers
  quoted,        // every field in quotes, one a name with commas and quotes of its own
  long_numbers,  // 19 digits, and exponents
  wide,          // 200 short numbers
};

// Writes a day of this many files, 1 MB each, unless another process has. Returns its --data.
std::string generate_day(const std::filesystem::path& scratch, std::uint32_t files,
                         std::uint64_t seed, const Checkpoint& checkpoint, Rows rows = Rows::tidy);

}  // namespace twinbench::text
