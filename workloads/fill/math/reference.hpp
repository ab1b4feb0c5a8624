#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "workloads/fill/math/functions.hpp"

namespace twinbench::fill::math {

// Operands for every function, with the true results. Real is float or double.
template <typename Real>
class Samples {
 public:
  // The true result is `nearest` plus `residual` ULP.
  struct Truth {
    double nearest;
    double ulps_per_one;
    double residual;
  };

  explicit Samples(std::uint64_t seed);

  const std::vector<Real>& operands() const { return operands_; }  // every x, every y, every z
  Real nearest(std::uint32_t sample) const { return truths_[sample].nearest; }

  double error_ulp(std::uint32_t sample, Real value) const {
    const Truth& truth = truths_[sample];
    return std::abs((value - truth.nearest) * truth.ulps_per_one - truth.residual);
  }

  // False for NaN.
  bool accepts(std::uint32_t sample, Real value, double bound) const {
    return bound == kCorrectlyRounded ? value == nearest(sample)
                                      : error_ulp(sample, value) <= bound;
  }

  // How many of `values`, the elements from `first` on, are refused. They are of one function.
  // Raises `max_ulp` to the largest finite error.
  std::uint64_t count_wrong(std::span<const Real> values, std::uint64_t first, std::uint32_t nonce,
                            double bound, double& max_ulp) const;

 private:
  std::vector<Real> operands_;
  std::vector<Truth> truths_;
};

}  // namespace twinbench::fill::math
