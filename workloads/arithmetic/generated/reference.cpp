// Instructions on whole numbers, across a warp, and on memory.

#include "workloads/arithmetic/generated/reference.hpp"

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <string>

namespace twinbench::generated {
namespace {

__extension__ using Wide = __int128;

Wide value_of(const Type& type, u64 word) {
  return type.is_signed ? Wide{type.signed_value(word)} : Wide{word & type.mask()};
}

// What atomics and reductions do too.
std::optional<Wide> combined(std::string_view operation, Wide a, Wide b) {
  if (operation == "add") return a + b;
  if (operation == "min") return std::min(a, b);
  if (operation == "max") return std::max(a, b);
  if (operation == "and") return a & b;
  if (operation == "or") return a | b;
  if (operation == "xor") return a ^ b;
  if (operation == "exch") return b;
  return std::nullopt;
}

u64 across_warp(const Instruction& instruction, std::span<const Evaluation> warp, u32 lane) {
  const Type& type = instruction.source;
  if (instruction.operation == "shfl") {
    const u32 by = warp[lane].b % 32;
    const u32 from = instruction.has("idx")    ? by
                     : instruction.has("bfly") ? lane ^ by
                     : instruction.has("down") ? lane + by
                                               : lane - by;
    return warp[from < warp.size() ? from : lane].a;
  }
  if (instruction.operation == "redux") {
    Wide total = value_of(type, warp[0].a);
    for (const Evaluation& other : warp.subspan(1))
      total = combined(instruction.modifiers.at(1), total, value_of(type, other.a)).value();
    return total;
  }
  if (instruction.has("all"))
    return std::ranges::all_of(warp, [](auto& other) { return other.a % 256 != 0; }) ? 1 : 0;
  u64 lanes = 0;
  for (std::size_t at = 0; at < warp.size(); ++at) {
    const bool votes =
        instruction.has("ballot") ? warp[at].a % 2 == 1 : warp[at].a % 8 == warp[lane].a % 8;
    lanes |= u64{votes} << at;
  }
  return lanes;
}

// Four selectors, each of one of eight bytes or of its sign.
u64 permuted(u64 bytes, u64 selectors) {
  u64 result = 0;
  for (u32 at = 0; at < 4; ++at, selectors >>= 4) {
    const u64 byte = bytes >> (selectors % 8 * 8) & 255;
    result |= ((selectors & 8) == 0 ? byte : byte / 128 * 255) << (8 * at);
  }
  return result;
}

u64 of_bits(const Instruction& instruction, u64 a, u64 b, u64 c) {
  const std::string_view operation = instruction.operation;
  const Type& type = instruction.source;
  if (operation == "not") return ~a;
  if (operation == "lop3") return (a & b) | (a & c) | (b & c);
  if (operation == "shl") return a << b % type.bits;
  if (operation == "shr") return value_of(type, a) >> b % type.bits;
  if (operation == "shf")
    return instruction.has("l") ? (b << 32 | a) << c % 32 >> 32 : (b << 32 | a) >> c % 32;
  if (operation == "prmt") return permuted(b << 32 | a, c);
  if (operation == "popc") return std::popcount(a);
  if (operation == "clz") return type.bits - std::bit_width(a);
  if (operation == "bfind") return std::bit_width(a) - 1;
  u64 result = 0;
  if (operation == "brev") {
    for (u32 bit = 0; bit < type.bits; ++bit) result = result << 1 | (a >> bit & 1);
    return result;
  }
  if (operation != "dp4a") throw std::logic_error("no reference for " + std::string(operation));
  const Type byte{.bits = 8, .is_signed = type.is_signed};
  for (u32 at = 0; at < 32; at += 8) result += value_of(byte, a >> at) * value_of(byte, b >> at);
  return result + c;
}

std::optional<u64> in_lane(const Instruction& instruction, const Evaluation& operands) {
  const std::string_view operation = instruction.operation;
  const Type& type = instruction.source;
  const Wide a = value_of(type, operands.a), b = value_of(type, operands.b);
  const Wide c = value_of(type, operands.c);
  if (const auto result = combined(operation, a, b)) return *result;
  if (operation == "atom") return combined(instruction.modifiers.at(1), a, b).value();
  if (operation == "sub") return a - b;
  if (operation == "abs") return a < 0 ? -a : a;
  if (operation == "sad") return (a < b ? b - a : a - b) + c;
  if (operation == "setp") return holds(instruction, a, b) ? c : a;
  if (operation == "mul" || operation == "mad") {
    __extension__ const auto product = static_cast<unsigned __int128>(a) * b;
    if (instruction.has("hi")) return product >> type.bits;
    return operation == "mad" ? product + c : product;
  }
  if (operation == "div" || operation == "rem") {
    // Machines differ where the divisor is 0, or the result may overflow or be negative.
    if (b == 0 || b == -1 || (operation == "rem" && instruction.is_ptx && (a < 0 || b < 0)))
      return std::nullopt;
    return operation == "div" ? a / b : a % b;
  }
  const u64 mask = type.mask();
  return of_bits(instruction, operands.a & mask, operands.b & mask, operands.c & mask);
}

}  // namespace

std::optional<u64> whole_result(const Instruction& instruction, std::span<const Evaluation> warp,
                                u32 lane) {
  const std::string_view operation = instruction.operation;
  const Type& type = instruction.source;
  const Evaluation& own = warp[lane];
  const u32 shift = own.c % 2 * 32;
  if (operation == "ld") return static_cast<u32>(value_of(type, own.a >> shift));
  if (operation == "st") return (own.a & ~(type.mask() << shift)) | (own.b & type.mask()) << shift;
  if (instruction.has("sync")) return across_warp(instruction, warp, lane) & type.mask();
  const auto result = in_lane(instruction, own);
  return result && !instruction.has("wide") ? *result & type.mask() : result;
}

std::optional<u64> correction(const Instruction& instruction, std::span<const Evaluation> warp,
                              u32 lane) {
  if (instruction.operation.ends_with("mma")) return correction_of_sums(instruction, warp, lane);
  if (const auto moved = moved_result(instruction, warp, lane))
    return moved == warp[lane].result ? std::nullopt : moved;
  if (instruction.operation == "matrix") return correction_in_any_layout(instruction, warp[lane]);
  if (instruction.source.is_real() || instruction.result.is_real())
    return correction_of_reals(instruction, warp[lane]);
  const auto result = whole_result(instruction, warp, lane);
  return result == warp[lane].result ? std::nullopt : result;
}

}  // namespace twinbench::generated
