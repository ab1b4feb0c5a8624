#include "workloads/fill/math/reference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "platform/parallel.hpp"
#include "workloads/audit/random.hpp"

namespace twinbench::fill::math {
namespace {

// Results stay clear of zero and the denormals, which a device may flush, and of the poison.
constexpr int kSmallestExponent = -40;

template <typename Real>
Real draw(Domain domain, Random& random) {
  constexpr int kFractionBits = std::numeric_limits<Real>::digits - 1;
  const auto fraction = static_cast<Real>(random.next() >> (64 - kFractionBits));
  const int exponent =
      domain.lowest + static_cast<int>(random.below(domain.highest - domain.lowest));
  const Real magnitude = std::ldexp(1 + std::ldexp(fraction, -kFractionBits), exponent);
  return domain.either_sign && random.below(2) == 1 ? -magnitude : magnitude;
}

// Rounding a precise value would round twice; the host's own IEEE operations round once.
template <typename Real>
std::optional<Real> rounded_once(std::size_t function, Real x, Real y, Real z) {
  if (function == kAdd) return x + y;
  if (function == kMultiply) return x * y;
  if (function == kFma) return std::fma(x, y, z);
  if (function == kDivide) return x / y;
  if (function == kSqrt) return std::sqrt(x);
  return std::nullopt;
}

}  // namespace

template <typename Real>
Samples<Real>::Samples(std::uint64_t seed) : operands_(3 * kSamples), truths_(kSamples) {
  platform::parallel_for(kFunctions, platform::core_count(), [&](std::uint64_t id, std::size_t) {
    const Function& function = kFunctionTable[id];
    Random random(Random(seed).next() + id);
    for (std::size_t sample = id * kPoints; sample < (id + 1) * kPoints;) {
      const Real x = operands_[sample] = draw<Real>(function.x, random);
      const Real y = operands_[kSamples + sample] = draw<Real>(function.others, random);
      const Real z = operands_[2 * kSamples + sample] = draw<Real>(function.others, random);
      const auto precise = function.precise(x, y, z);
      const int exponent = quad::ilogb(precise);
      if (exponent < kSmallestExponent) continue;
      const Real nearest = rounded_once(id, x, y, z).value_or(static_cast<Real>(precise));
      const double ulps_per_one = std::ldexp(1.0, std::numeric_limits<Real>::digits - 1 - exponent);
      truths_[sample++] = {nearest, ulps_per_one,
                           static_cast<double>((precise - nearest) * ulps_per_one)};
    }
  });
}

template <typename Real>
std::uint64_t Samples<Real>::count_wrong(std::span<const Real> values, std::uint64_t first,
                                         std::uint32_t nonce, double bound, double& max_ulp) const {
  std::uint64_t wrong = 0;
  double largest = max_ulp;
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::uint32_t sample = sample_of(first + at, nonce);
    const double error = error_ulp(sample, values[at]);
    if (error > largest && std::isfinite(error)) largest = error;
    wrong += accepts(sample, values[at], bound) ? 0 : 1;
  }
  max_ulp = largest;
  return wrong;
}

template class Samples<float>;
template class Samples<double>;

}  // namespace twinbench::fill::math
