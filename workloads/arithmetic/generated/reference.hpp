#pragma once

#include <optional>
#include <span>

#include "workloads/arithmetic/generated/instructions.hpp"

// What PTX and OpenCL promise of each instruction, and no more: cards differ in the rest.
namespace twinbench::generated {

// Nothing if the lane's result keeps the promise; else a result that does. `warp` has the same
// step of the lanes that run together.
std::optional<u64> correction(const Instruction& instruction, std::span<const Evaluation> warp,
                              u32 lane);

// The parts of that.
std::optional<u64> correction_of_sums(const Instruction& instruction,
                                      std::span<const Evaluation> warp, u32 lane);
std::optional<u64> correction_in_any_layout(const Instruction& instruction,
                                            const Evaluation& evaluation);
std::optional<u64> correction_of_reals(const Instruction& instruction,
                                       const Evaluation& evaluation);
// Nothing unless the instruction moves rows or tiles.
std::optional<u64> moved_result(const Instruction& instruction, std::span<const Evaluation> warp,
                                u32 lane);
// Nothing where any result will do.
std::optional<u64> whole_result(const Instruction& instruction, std::span<const Evaluation> warp,
                                u32 lane);

// Of "setp": whether its comparison holds.
template <typename Number>
bool holds(const Instruction& instruction, Number a, Number b) {
  const std::string_view test = instruction.modifiers.at(0);
  if (a < b) return test.starts_with('l') || test.starts_with("ne");
  if (a > b) return test.starts_with('g') || test.starts_with("ne");
  if (a == b) return test.starts_with("eq") || test.starts_with("le") || test.starts_with("ge");
  return test.ends_with('u');
}

}  // namespace twinbench::generated
