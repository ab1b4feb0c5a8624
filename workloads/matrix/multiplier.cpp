#include "workloads/matrix/multiplier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "backends/matrix/formats.hpp"
#include "programs/matrix.hpp"
#include "programs/matrix_hopper.hpp"
#include "programs/matrix_staged.hpp"
#include "programs/matrix_staged_floats.hpp"

namespace twinbench::matrix {
namespace {

#include "workloads/matrix/hopper/device/records.h"

u32 least_staged_level(u32 format) {
  return tensor_level(format == kF32 ? u32{kF16} : format);
}

void require_plain_kernel(u32 format, const DeviceInfo& device) {
  if (format == kF32 || format == kF64 || format == kI8) return;
  const std::string_view name = kFormatNames.at(format);
  if (device.ptx_level < tensor_level(format))
    throw Skip(fmt::format("the device has no tensor cores for {} that twinbench can reach", name));
  throw Skip(
      fmt::format(
          "this build has no {} kernel for the card; build with its architecture in CUDAARCHS",
          name),
      SkipCause::unbuilt);
}

}  // namespace

Multiplier::Multiplier(const Product& product, Device& device)
    : format_(product.format), multiprocessors_(device.info().compute_units) {
  if (product.may_use_library) library_ = device.load_matrix_library();
  if (library_ && library_->offers(format_, product.order)) return;
  library_.reset();
  const std::string name = fmt::format("product_{}", kFormatNames.at(format_));
  const Kernel other(device, programs::matrix, "sum_tiles");
  if (product.may_use_wgmma && format_ < kF64 && runs_hopper_programs(device.info(), other)) {
    path_ = Path::hopper;
    kernel_.emplace(device, programs::matrix_hopper, name);
  } else if (other.ptx_level() >= least_staged_level(format_)) {
    path_ = Path::staged;
    kernel_.emplace(
        device, format_ == kF32 ? programs::matrix_staged_floats : programs::matrix_staged, name);
  } else {
    require_plain_kernel(format_, device.info());
    path_ = Path::plain;
    kernel_.emplace(device, programs::matrix, name);
  }
}

std::string Multiplier::name() const {
  if (library_) return library_->name();
  if (path_ == Path::hopper) return "twinbench, wgmma";
  return path_ == Path::staged && format_ != kF32 ? "twinbench, tensor cores" : "twinbench";
}

void Multiplier::enqueue(const Bands& bands, const Buffer& a, const Buffer& b, const Buffer& c) {
  if (library_) {
    return library_->enqueue(format_, bands.order, a, b, c, u64{bands.first_band} * kTile,
                             u64{bands.count} * kTile);
  }
  const u64 across = bands.order / kTile;
  Grid grid{bands.count * across, format_ == kF64 ? 256U : 128U};
  if (path_ == Path::hopper) {
    grid = {std::min(multiprocessors_, bands.count * divide_up(across, 2)), kHopperItems};
  } else if (path_ == Path::plain) {
    grid.group_size = std::bit_floor(kernel_->group_size(128));
    grid.groups *= 256 / grid.group_size;
  }
  kernel_->launch(grid, bands, a, b, c);
}

void expect_programs(Device& device) {
  expect_program(device, programs::matrix);
  const u32 level = device.info().ptx_level;
  if (level < least_staged_level(kF32)) return;
  expect_program(device, programs::matrix_staged_floats);
  expect_program(device, level == 90 ? programs::matrix_hopper : programs::matrix_staged);
}

}  // namespace twinbench::matrix
