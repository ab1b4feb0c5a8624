#include "results/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace twinbench {

double median(std::vector<double> values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  if (values.size() % 2 == 1) return *middle;
  return (*std::max_element(values.begin(), middle) + *middle) / 2;
}

double relative_spread(const std::vector<double>& values) {
  constexpr double kDeviationsPerMad = 1.4826;
  const double centre = median(values);
  std::vector<double> distances;
  distances.reserve(values.size());
  for (const double value : values) distances.push_back(std::abs(value - centre));
  return centre == 0 ? 0 : kDeviationsPerMad * median(std::move(distances)) / centre;
}

}  // namespace twinbench
