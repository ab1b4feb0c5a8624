#include "backends/kernel.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>
#include <iterator>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace twinbench {
namespace {

std::vector<std::size_t> parameter_sizes(const Program& program, const std::string& kernel) {
  if (program.signatures.empty()) return {};
  std::istringstream lines{std::string(program.signatures)};
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with(kernel + ' ')) continue;
    std::istringstream sizes(line.substr(kernel.size()));
    return {std::istream_iterator<std::size_t>(sizes), {}};
  }
  throw std::logic_error("kernels.cu has no kernel " + kernel);
}

// What dialect.h expects to be told of an OpenCL device.
std::string definitions_for(const DeviceInfo& device) {
  return fmt::format(
      "#define VECTOR_WIDTH {}\n#define HAS_F64 {:d}\n#define HAS_F16 {:d}\n#define PTX_LEVEL {}\n"
      "#define MATRIX_LANES {}\n",
      vector_width(device), device.fp64, device.fp16, device.ptx_level, device.matrix_lanes);
}

}  // namespace

std::uint64_t vector_width(const DeviceInfo& device) {
  if (device.backend == Backend::cuda) return 1;
  return std::bit_floor(std::clamp<std::uint64_t>(device.int_vector_width, 1, 16));
}

void expect_program(Device& device, const Program& program) {
  device.expect(program, definitions_for(device.info()));
}

Kernel::Kernel(Device& device, const Program& program, std::string name)
    : name_(std::move(name)),
      parameter_sizes_(parameter_sizes(program, name_)),
      loaded_(device.load(program, definitions_for(device.info()), name_)),
      widest_(loaded_->max_group_size(0)),
      highest_(loaded_->max_group_size(1)) {}

// CUDA copies as many bytes as each parameter has from wherever it is pointed, and checks nothing.
void Kernel::enqueue(const Grid& grid, std::span<const Argument> arguments) {
  std::vector<std::size_t> sizes;
  for (const auto& [buffer, value] : arguments) {
    sizes.push_back(buffer != nullptr ? sizeof(std::uint64_t) : value.size());
  }
  if (!parameter_sizes_.empty() && sizes != parameter_sizes_) {
    throw std::logic_error(fmt::format("{} takes arguments of {} bytes in kernels.cu, and got {}",
                                       name_, parameter_sizes_, sizes));
  }
  if (grid.groups > 0) loaded_->enqueue(grid, arguments);
}

}  // namespace twinbench
