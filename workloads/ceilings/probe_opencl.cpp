#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "backends/opencl/launch.hpp"
#include "embedded/integer_chains_h.hpp"
#include "embedded/integer_probe_cl.hpp"
#include "embedded/prelude_cl.hpp"
#include "workloads/ceilings/probe.hpp"

namespace twinbench::ceilings {
namespace {

opencl::Kernel build_probe(Device& device, std::size_t lanes) {
  const auto definitions = fmt::format(
      "typedef uint{} Lanes;\n"
      "#define CHAIN_FUNCTION inline __attribute__((always_inline))\n"
      "enum {{ kChains = {}, kStepsPerTurn = {}, kSeeds = {} }};\n",
      lanes > 1 ? std::to_string(lanes) : "", kChains, kStepsPerTurn, kSeeds);
  return opencl::Program(device, {embedded::prelude_cl, definitions, embedded::integer_chains_h,
                                  embedded::integer_probe_cl})
      .kernel("integer_probe");
}

class OpenClProbe : public Probe {
 public:
  explicit OpenClProbe(Device& device)
      : lanes_(std::bit_floor(std::clamp<std::size_t>(device.info().int_vector_width, 1, 16))),
        kernel_(build_probe(device, lanes_)) {}

  std::size_t lanes_per_item() const override { return lanes_; }
  std::size_t max_group_size() const override { return kernel_.max_group_size(); }

  void enqueue(const ProbeLaunch& launch, const Buffer& seeds, Buffer& results) override {
    kernel_.launch(opencl::Grid::linear(launch.groups, launch.group_size), seeds, launch.key,
                   launch.factor, launch.turns, results);
  }

 private:
  std::size_t lanes_;
  opencl::Kernel kernel_;
};

}  // namespace

std::unique_ptr<Probe> make_probe(OpenCl, Device& device) {
  return std::make_unique<OpenClProbe>(device);
}

}  // namespace twinbench::ceilings
