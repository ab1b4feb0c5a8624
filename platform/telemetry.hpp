#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace twinbench {

// One reading of a card's sensors; a member is null where the card does not report it.
struct Telemetry {
  std::optional<double> sm_clock_mhz;
  std::optional<double> max_sm_clock_mhz;
  std::optional<double> memory_clock_mhz;
  std::optional<double> temperature_c;
  std::optional<double> power_w;
  std::optional<double> power_limit_w;
  std::vector<std::string> throttle_reasons;
  std::optional<std::uint64_t> ecc_corrected;
  std::optional<std::uint64_t> ecc_uncorrected;
  std::optional<std::uint64_t> pcie_generation;
  std::optional<std::uint64_t> pcie_width;
  std::optional<std::uint64_t> other_processes;
};

}  // namespace twinbench
