#include "workloads/matrix/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <string>
#include <utility>

#include "backends/matrix/formats.hpp"
#include "platform/digest.hpp"
#include "platform/quantities.hpp"
#include "programs/matrix.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/matrix/multiplier.hpp"
#include "workloads/matrix/reference.hpp"

namespace twinbench::matrix {
namespace {

u64 sum_bytes(u32 format) {
  return format == kF64 ? 8 : 4;
}

Problem exact_problem(const Product& product, const Launcher& launcher) {
  auto problem =
      make_problem(product.format, product.order, product.seed, [&] { launcher.checkpoint(); });
  if (!problem) throw Skip("no product of this size is sure to be exact in this format");
  return std::move(*problem);
}

class MatrixJob final : public Job {
 public:
  MatrixJob(const Product& product, Device& device, Launcher& launcher)
      : product_(product),
        launcher_(launcher),
        multiplier_(product, device),
        poison_(device, programs::matrix, "poison_rows"),
        sum_(device, programs::matrix, "sum_tiles"),
        sum_group_(device.info().type == DeviceType::cpu ? 1
                                                         : std::bit_floor(sum_.group_size(256))),
        across_(product.order / kTile),
        // Tensor cores are so quick that the host's turn would show between single products.
        products_(product.format < kF64 && !device.info().shares_host_memory ? 8 : 1),
        problem_(exact_problem(product, launcher)),
        a_(draw(problem_.a, device)),
        b_(draw(problem_.b, device)),
        weights_(upload(device, problem_.weights)),
        c_(device, launcher, product.order * product.order * sum_bytes(product.format)),
        records_(device, launcher, products_ * across_ * across_ * sizeof(TileRecord)) {}

  JobFacts facts() const override {
    const auto order = static_cast<double>(product_.order);
    return {.units = products_ * across_,
            .work = 2 * order * order * order * products_,
            .input = platform::digest_of(
                fmt::format("matrix {} {} {}", product_.format, product_.order, product_.seed)),
            .memory_bytes = a_->size() + b_->size() + c_.size(),
            .memory_sweeps = products_,
            .checked_while_running = true,
            .keeps_upload = true};
  }

  void prepare(const Pass& /*pass*/) override {
    records_.poison();
    c_.mend_guards();
    ++passes_;
  }

  void run(const Pass& pass) override {
    const u64 band_stores = c_.size() / across_ / 16;
    const u64 poison_group = std::bit_floor(poison_.group_size(256));
    launcher_.launch({.name = "product"}, pass.range, [&](Range slice) {
      while (!slice.empty()) {
        const u64 band = slice.begin % across_;
        const u64 count = std::min(slice.size(), across_ - band);
        const bool swaps = is_transposed(slice.begin);
        const Bands bands{product_.format,
                          static_cast<u32>(product_.order),
                          static_cast<u32>(band),
                          static_cast<u32>(count),
                          static_cast<u32>(slice.begin * across_),
                          pass.nonce,
                          swaps};
        poison_.launch({count * band_stores / poison_group, poison_group}, band * band_stores, c_);
        multiplier_.enqueue(bands, swaps ? *b_ : *a_, swaps ? *a_ : *b_, c_);
        sum_.launch({count * across_, sum_group_}, bands, c_, *weights_, records_);
        slice.begin += count;
      }
    });
  }

  Json check(const Pass& pass, Depth /*depth*/, Audit& audit) override {
    c_.audit_surroundings(audit);
    records_.audit_surroundings(audit);
    u64 index = pass.range.begin * across_;
    for (const TileRecord& record :
         records_.read_as<TileRecord>(pass.range.size() * across_, index * sizeof(TileRecord))) {
      check_tile(index++, record, audit);
    }
    return {{"wrong", audit.wrong()}};
  }

  Json details() const override {
    return {{"implementation", multiplier_.name()}, {"largest_entry", problem_.a.largest}};
  }

 private:
  // A wrong operand makes a wrong product, so the operands need no check of their own.
  std::unique_ptr<Buffer> draw(Operand operand, Device& device) const {
    auto words = device.allocate(product_.order * product_.order * entry_bytes(product_.format));
    Kernel kernel(device, programs::matrix, "draw_operand");
    const u32 blocked_order = multiplier_.takes_blocks() ? product_.order : 0;
    launcher_.launch({.name = "draw", .first = 1 << 18}, {0, words->size() / 4}, [&](Range slice) {
      kernel.launch(kernel.grid_for(slice.size()), product_.format, blocked_order, operand,
                    static_cast<u32>(slice.begin), static_cast<u32>(slice.end), *words);
    });
    return words;
  }

  // Every other product is, so that one which never reached memory cannot hide behind the last.
  bool is_transposed(u64 unit) const { return (passes_ * products_ + unit / across_) % 2 == 1; }

  void check_tile(u64 index, const TileRecord& record, Audit& audit) const {
    if (!audit.expect_nonce("the nonce of a tile's check", record.nonce)) return;
    const u64 band = index / across_ % across_;
    const u64 column = index % across_;
    const u64 expected =
        problem_.tile_sums[is_transposed(index / across_) ? column * across_ + band
                                                          : band * across_ + column];
    if (record.sum == expected && record.unwritten + record.broken == 0)
      return audit.add_checked(1);
    const u64 top = band * kTile;
    const u64 left = column * kTile;
    const std::string place = fmt::format("rows {} to {}, columns {} to {}", top, top + kTile - 1,
                                          left, left + kTile - 1);
    if (record.unwritten > 0) {
      audit.add_wrong(Symptom::unwritten, {"the count of unwritten entries in " + place, "0",
                                           std::to_string(record.unwritten)});
    } else if (record.broken > 0) {
      audit.add_wrong(Symptom::other, {"the count of entries that are not whole in " + place, "0",
                                       std::to_string(record.broken)});
    } else {
      audit.add_wrong(Symptom::other, {"the weighted sum of " + place, std::to_string(expected),
                                       std::to_string(record.sum)});
    }
  }

  Product product_;
  Launcher& launcher_;
  Multiplier multiplier_;
  Kernel poison_;
  Kernel sum_;
  u64 sum_group_;
  u64 across_;    // tiles in a band, and bands in a product
  u64 products_;  // of the same operands, in an iteration
  Problem problem_;
  std::unique_ptr<Buffer> a_;
  std::unique_ptr<Buffer> b_;
  std::unique_ptr<Buffer> weights_;
  OutputBuffer c_;
  OutputBuffer records_;
  u64 passes_ = 0;
};

}  // namespace

std::unique_ptr<Job> make_job(const Product& product, Device& device, Launcher& launcher) {
  constexpr u64 kForTheLibrary = 256 << 20;  // its kernels and its workspace
  if (product.format == kF64 && !device.info().fp64)
    throw Skip("the device has no double precision");
  const u64 entries = product.order * product.order;
  if (entries * sum_bytes(product.format) + 2 * kGuardBytes > device.info().max_buffer_bytes) {
    throw Skip(fmt::format("the product does not fit in the device's largest buffer, of {}",
                           format_bytes(device.info().max_buffer_bytes)));
  }
  const bool library = product.may_use_library && device.info().backend == Backend::cuda;
  require_memory(device, entries * (2 * entry_bytes(product.format) + sum_bytes(product.format)) +
                             (library ? kForTheLibrary : 0));
  return std::make_unique<MatrixJob>(product, device, launcher);
}

}  // namespace twinbench::matrix
