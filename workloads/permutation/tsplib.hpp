#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "workloads/permutation/problem.hpp"

namespace twinbench::permutation {

struct Tsplib {
  std::string name;  // fit for a part of a case's name
  Matrix matrix;
};

// The file's first `cities` cities, or all of them. Both throw InputError.
Tsplib read_tsplib(const std::filesystem::path& path, std::optional<u32> cities);
Tsplib parse_tsplib(std::string_view bytes, const std::filesystem::path& path,
                    std::optional<u32> cities);

}  // namespace twinbench::permutation
