// The tensor cores. No specification fixes the order or the rounding of their sums, so the host
// bounds those by the size of their terms.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "workloads/arithmetic/generated/reference.hpp"

namespace twinbench::generated {
namespace {

struct Sum {
  double value = 0;
  double size = 0;   // of all the terms
  double doubt = 0;  // those with a subnormal factor, which some cards flush

  void add_product(const Type& type, u64 first, u64 second) {
    const auto number = [&](u64 bits) {
      return type.is_real() ? decode(type, bits)
                            : static_cast<double>(type.is_signed ? type.signed_value(bits)
                                                                 : static_cast<i64>(bits));
    };
    const double a = number(first), b = number(second);
    value += a * b;
    size += std::abs(a * b);
    if (type.is_real() && std::min(std::abs(a), std::abs(b)) < type.least_normal())
      doubt += std::abs(a * b);
  }
};

// As ptx_forms.h passes the operands, in the layout of backends/matrix/tensor.h.
Sum sum_at(const Instruction& instruction, std::span<const Evaluation> warp, u32 row, u32 column) {
  const Type& type = instruction.source;
  const bool is_short = instruction.has(type.bits == 32   ? "m16n8k4"
                                        : type.bits == 16 ? "m16n8k8"
                                                          : "m16n8k16");
  Sum sum;
  for (u32 t = 0; t < 4; ++t) {
    const Evaluation &of_a = warp[row % 8 * 4 + t], &of_b = warp[column * 4 + t];
    if (type.bits == 64) {
      sum.add_product(type, of_a.a, of_b.c);
      sum.add_product(type, of_a.b, of_b.c);
      continue;
    }
    const u32 a = of_a.a >> (row / 8 * 32), b = of_a.b >> (row / 8 * 32);
    const u32 low = of_b.c, high = of_b.c >> 32;
    using Words = std::array<u32, 2>;
    const std::array<Words, 4> products = {{{a, low}, {b, high}, {b, low}, {a, high}}};
    for (const auto [left, right] : std::span(products).first(is_short ? 2 : 4)) {
      for (u32 place = 0; place < 32 / type.bits; ++place)
        sum.add_product(type, type.part(left, place), type.part(right, place));
    }
  }
  return sum;
}

// Several times what published models of these units give. Sums of f8 keep only 14 bits.
double relative_error_of_sums(const Instruction& instruction) {
  if (instruction.result.bits == 64) return 0x1p-47;
  return instruction.result.bits == 16 || instruction.source.bits == 8 ? 0x1p-6 : 0x1p-16;
}

std::optional<u64> correct_sum(const Instruction& instruction, const Sum& sum, u64 got) {
  const Type& type = instruction.result;
  if (!type.is_real()) {
    const u64 right = static_cast<u64>(static_cast<i64>(sum.value)) & type.mask();
    return right == got ? std::nullopt : std::optional(right);
  }
  const double error =
      relative_error_of_sums(instruction) * sum.size + sum.doubt + 64 * type.least_normal();
  if (!(sum.size < type.largest() / 2) || std::abs(decode(type, got) - sum.value) <= error)
    return std::nullopt;
  return encode(type, rounded(type, sum.value, Rounding::nearest));
}

bool is_level(const Type& type, u64 entries) {
  return entries == std::rotl(entries, static_cast<int>(type.bits));
}

}  // namespace

// Tiles whose entries are all equal have one product, however the lanes hold them.
std::optional<u64> correction_in_any_layout(const Instruction& instruction,
                                            const Evaluation& evaluation) {
  const Type& type = instruction.source;
  if (!is_level(type, evaluation.a) || !is_level(type, evaluation.b) ||
      !is_level(type, evaluation.c))
    return std::nullopt;
  Sum sum;
  for (u32 term = 0; term < 256 / type.bits; ++term) {
    sum.add_product(type, type.part(evaluation.a, 0), type.part(evaluation.c, 0));
    sum.add_product(type, type.part(evaluation.b, 0), type.part(evaluation.c, 0));
  }
  // Their documents do not say how they round.
  sum.doubt += type.is_real() ? 0x1p-9 * sum.size : 0;
  const u64 first = instruction.result.part(evaluation.result, 0);
  const u64 right = correct_sum(instruction, sum, first).value_or(first);
  return right == evaluation.result ? std::nullopt : std::optional(right);
}

std::optional<u64> correction_of_sums(const Instruction& instruction,
                                      std::span<const Evaluation> warp, u32 lane) {
  const Type& type = instruction.result;
  const u64 result = warp[lane].result;
  u64 corrected = result;
  // Of the lane's sums, as many as the result holds. A warpgroup's has one, and a hash of the rest.
  const u32 count = instruction.operation == "wgmma" ? 1 : 64 / type.bits;
  const u32 sums = type.bits == 64 ? 2 : 4;
  for (u32 place = 0; place < count; ++place) {
    const u32 at = place + warp[lane].b % (sums / count) * count;
    const u64 got = type.part(result, place);
    const Sum sum = sum_at(instruction, warp, lane / 4 + at / 2 * 8, lane % 4 * 2 + at % 2);
    corrected ^= (got ^ correct_sum(instruction, sum, got).value_or(got)) << place * type.bits;
  }
  return corrected == result ? std::nullopt : std::optional(corrected);
}

}  // namespace twinbench::generated
