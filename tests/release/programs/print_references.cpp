// Digests of the host's references, over a million operands each. Every system must print the same.

#include <fmt/format.h>

#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>

#include "workloads/arithmetic/reference.hpp"
#include "workloads/audit/random.hpp"
#include "workloads/fill/math/reference.hpp"

namespace twinbench {
namespace {

constexpr int kOperands = 1 << 20;

void absorb(std::uint64_t& digest, double value) {
  digest = Random(digest ^ (std::isnan(value) ? 0 : std::bit_cast<std::uint64_t>(value))).next();
}

template <class Real>
void print_functions() {
  std::uint64_t digest = 0;
  for (int seed = 0; seed < kOperands / fill::math::kSamples; ++seed) {
    const fill::math::Samples<Real> samples(seed);
    for (std::uint32_t at = 0; at < fill::math::kSamples; ++at) {
      absorb(digest, samples.nearest(at));
      absorb(digest, std::round(0x1p20 * samples.error_ulp(at, samples.nearest(at))));
    }
  }
  fmt::print("functions of {} bytes {:x}\n", sizeof(Real), digest);
}

// Half of the addends all but cancel the product.
template <class Real, class Bits>
void print_basics() {
  std::uint64_t digest = 0;
  Random random(1);
  const auto draw = [&] { return std::bit_cast<Real>(static_cast<Bits>(random.next())); };
  for (const int mode : {FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    for (int at = 0; at < kOperands / 4; ++at) {
      // Apart, or a compiler may negate before it rounds on one processor, and after on another.
      const volatile Real a = draw(), b = draw(), product = a * b;
      const volatile Real c = at % 2 == 0 ? draw() : -product;
      for (const Real value : {std::fma(a, b, c), std::sqrt(a), std::nearbyint(a), std::trunc(a)})
        absorb(digest, value);
    }
  }
  fmt::print("basics of {} bytes {:x}\n", sizeof(Real), digest);
}

void print_loads() {
  using namespace arithmetic;
  for (const auto predict : {predict_f32, predict_f64, predict_f16, predict_i32, predict_tensor}) {
    for (const Seal& seal : predict({1, 16, 256, 1024, 90}).seals)
      fmt::print("{} {:x}\n", seal.unit, seal.value.value_or(0));
  }
}

}  // namespace
}  // namespace twinbench

int main() {  // NOLINT(bugprone-exception-escape)
  twinbench::print_functions<float>();
  twinbench::print_functions<double>();
  twinbench::print_basics<float, std::uint32_t>();
  twinbench::print_basics<double, std::uint64_t>();
  twinbench::print_loads();
}
