#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>

#include "backends/dispatch.hpp"
#include "workloads/range.hpp"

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

class Probe {
 public:
  virtual ~Probe() = default;
  virtual std::size_t lanes_per_item() const = 0;
  virtual std::size_t max_group_size() const = 0;
  // Nothing but integer arithmetic, and a word of result for each lane. `seeds` holds the seeds of
  // kSeeds work-items.
  virtual void enqueue(const ProbeLaunch& launch, const Buffer& seeds, Buffer& results) = 0;
  // Nothing but a 16-byte store for each work-item. `bytes` is in whole mebibytes.
  virtual void enqueue_stores(Buffer& buffer, Range bytes, std::uint32_t word) = 0;

  std::size_t group_size() const {
    return std::bit_floor(std::min<std::size_t>(256, max_group_size()));
  }
};

std::unique_ptr<Probe> make_probe(Cuda, Device& device);
std::unique_ptr<Probe> make_probe(OpenCl, Device& device);

// What a lane with this seed writes.
std::uint32_t probe_result(const ProbeLaunch& launch, std::uint32_t seed);

}  // namespace twinbench::ceilings
