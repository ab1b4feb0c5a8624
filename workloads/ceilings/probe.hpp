#pragma once

#include <cstdint>
#include <memory>

#include "backends/dispatch.hpp"

namespace twinbench::ceilings {

inline constexpr int kChains = 6;
inline constexpr int kStepsPerTurn = 16;
inline constexpr int kOperationsPerTurn = kChains * kStepsPerTurn * 2;
// Lane i starts from seed i % kSeeds, so that the host repeats little of the work.
inline constexpr std::uint32_t kSeeds = 7;

struct ProbeLaunch {
  std::size_t groups = 1;
  std::size_t group_size = 1;
  std::uint32_t key = 0;  // added to each seed
  std::uint32_t factor = 1;
  std::uint32_t turns = 0;
};

// A kernel that does nothing but integer arithmetic, and writes a word for each lane.
class Probe {
 public:
  virtual ~Probe() = default;
  virtual std::size_t lanes_per_item() const = 0;
  virtual std::size_t max_group_size() const = 0;
  // `seeds` holds the seeds of kSeeds work-items.
  virtual void enqueue(const ProbeLaunch& launch, const Buffer& seeds, Buffer& results) = 0;
};

std::unique_ptr<Probe> make_probe(Cuda, Device& device);
std::unique_ptr<Probe> make_probe(OpenCl, Device& device);

// What a lane with this seed writes.
std::uint32_t probe_result(const ProbeLaunch& launch, std::uint32_t seed);

}  // namespace twinbench::ceilings
