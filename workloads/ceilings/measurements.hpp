#pragma once

#include <algorithm>
#include <map>
#include <string>

#include "backends/device.hpp"
#include "workloads/job.hpp"

// Each takes the best of a few rounds, and tells `audit` about the work of every round.
namespace twinbench::ceilings {

using Figures = std::map<std::string, double>;

inline constexpr std::uint64_t kMiB = 1 << 20;
inline constexpr int kMostRounds = 6;
inline constexpr double kBudgetSeconds = 0.1;  // a slow device gets fewer rounds
inline constexpr std::uint64_t kSpots = 16;  // places in a buffer that show a round's work was done

// From the first word to the last.
constexpr std::uint64_t spot(std::uint64_t index, std::uint64_t words) {
  return index * (words - 1) / (kSpots - 1);
}

inline std::uint64_t whole_mebibytes_available(Device& device, std::uint64_t wanted) {
  return std::min({wanted, device.info().max_buffer_bytes, device.free_memory() / 2}) / kMiB * kMiB;
}

Figures measure_fill(Device& device, Launcher& launcher, Audit& audit);
Figures measure_copies(Device& device, Launcher& launcher, Audit& audit);
Figures measure_integers(Device& device, Launcher& launcher, Audit& audit);

}  // namespace twinbench::ceilings
