#include "results/model/case_telemetry.hpp"

#include <cmath>
#include <utility>

namespace twinbench {

CaseTelemetry::CaseTelemetry(std::optional<Telemetry> reading) {
  if (!reading) return;
  for (std::size_t at = 0; at < kMoving.size(); ++at) {
    moving_[at] = std::exchange((*reading).*kMoving[at], std::nullopt).value_or(std::nan(""));
  }
  steady_ = std::make_shared<const Telemetry>(std::move(*reading));
}

std::optional<Telemetry> CaseTelemetry::reading() const {
  if (!steady_) return std::nullopt;
  Telemetry whole = *steady_;
  for (std::size_t at = 0; at < kMoving.size(); ++at) {
    if (!std::isnan(moving_[at])) whole.*kMoving[at] = moving_[at];
  }
  return whole;
}

void CaseTelemetry::share_with(const CaseTelemetry& other) {
  if (steady_ && other.steady_ && *steady_ == *other.steady_) steady_ = other.steady_;
}

}  // namespace twinbench
