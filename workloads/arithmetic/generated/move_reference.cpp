// Instructions that move rows and tiles, as ptx_forms.h and hopper/device/copies.h pass them.

#include "workloads/arithmetic/generated/reference.hpp"

namespace twinbench::generated {
namespace {

// Of the eight entries of 16 bits that a and b hold.
u64 entry_of(const Evaluation& evaluation, u32 place) {
  return (place < 4 ? evaluation.a : evaluation.b) >> (place % 4 * 16) & 0xFFFF;
}

// There are four tiles of 8 x 8. In memory, lane 8m + r has the row r of tile m. In registers, lane
// 4r + t has the columns 2t and 2t + 1 of each tile's row r.
u64 moved_entry(const Instruction& instruction, std::span<const Evaluation> warp, u32 lane,
                u32 place) {
  const bool stores = instruction.operation == "stmatrix";
  const u32 tile = stores ? lane / 8 : place / 2;
  u32 row = stores ? lane % 8 : lane / 4, column = stores ? place : lane % 4 * 2 + place % 2;
  if (instruction.has("trans")) std::swap(row, column);
  if (instruction.operation == "ldmatrix") return entry_of(warp[8 * tile + row], column);
  return entry_of(warp[4 * row + column / 2], 2 * tile + column % 2);
}

}  // namespace

std::optional<u64> moved_result(const Instruction& instruction, std::span<const Evaluation> warp,
                                u32 lane) {
  const std::string_view operation = instruction.operation;
  const Evaluation& own = warp[lane];
  if (instruction.has("bulk")) return instruction.has("add") ? own.a + own.b : own.a;
  if (operation == "cp" || instruction.has("local")) return own.c % 2 == 0 ? own.a : own.b;
  const bool stays_in_registers = operation == "movmatrix";
  if (operation != "ldmatrix" && operation != "stmatrix" && !stays_in_registers)
    return std::nullopt;
  const u32 first = stays_in_registers ? 0 : own.c % 2 * 4;
  u64 result = 0;
  for (u32 at = 0; at < (stays_in_registers ? 2 : 4); ++at)
    result |= moved_entry(instruction, warp, lane, first + at) << (16 * at);
  return result;
}

}  // namespace twinbench::generated
