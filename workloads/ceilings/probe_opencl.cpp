#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "backends/opencl/launch.hpp"
#include "embedded/ceiling_probes_cl.hpp"
#include "embedded/integer_chains_h.hpp"
#include "embedded/prelude_cl.hpp"
#include "workloads/ceilings/probe.hpp"

namespace twinbench::ceilings {
namespace {

opencl::Program build_probes(Device& device, std::size_t lanes) {
  const auto definitions = fmt::format(
      "typedef uint{} Lanes;\n"
      "#define CHAIN_FUNCTION inline __attribute__((always_inline))\n"
      "enum {{ kChains = {}, kStepsPerTurn = {}, kSeeds = {} }};\n",
      lanes > 1 ? std::to_string(lanes) : "", kChains, kStepsPerTurn, kSeeds);
  return opencl::Program(device, {embedded::prelude_cl, definitions, embedded::integer_chains_h,
                                  embedded::ceiling_probes_cl});
}

class OpenClProbe : public Probe {
 public:
  explicit OpenClProbe(Device& device)
      : lanes_(std::bit_floor(std::clamp<std::size_t>(device.info().int_vector_width, 1, 16))),
        program_(build_probes(device, lanes_)),
        integers_(program_.kernel("integer_probe")),
        stores_(program_.kernel("store_probe")) {}

  std::size_t lanes_per_item() const override { return lanes_; }
  std::size_t max_group_size() const override {
    return std::min(integers_.max_group_size(), stores_.max_group_size());
  }

  void enqueue(const ProbeLaunch& launch, const Buffer& seeds, Buffer& results) override {
    integers_.launch(opencl::Grid::linear(launch.groups, launch.group_size), seeds, launch.key,
                     launch.factor, launch.turns, results);
  }

  void enqueue_stores(Buffer& buffer, Range bytes, std::uint32_t word) override {
    constexpr std::uint64_t kStoreBytes = 16;
    const std::size_t size = group_size();
    stores_.launch(opencl::Grid::linear(bytes.size() / kStoreBytes / size, size), buffer,
                   bytes.begin / kStoreBytes, word);
  }

 private:
  std::size_t lanes_;
  opencl::Program program_;
  opencl::Kernel integers_;
  opencl::Kernel stores_;
};

}  // namespace

std::unique_ptr<Probe> make_probe(OpenCl, Device& device) {
  return std::make_unique<OpenClProbe>(device);
}

}  // namespace twinbench::ceilings
