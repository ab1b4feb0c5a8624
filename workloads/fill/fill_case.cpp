#include "workloads/fill/fill_case.hpp"

#include <atomic>
#include <cmath>

#include "platform/digest.hpp"
#include "workloads/common/array_output.hpp"
#include "workloads/fill/kernels.hpp"
#include "workloads/fill/patterns.hpp"

namespace twinbench::fill {
namespace {

constexpr std::uint64_t kWidestRow = 256;

class FillJob final : public Job {
 public:
  FillJob(Device& device, Launcher& launcher, Pattern pattern, Shape shape)
      : launcher_(launcher),
        pattern_(pattern),
        shape_(std::move(shape)),
        kernels_(on_backend(device.info().backend,
                            [&](auto backend) { return make_kernels(backend, device); })),
        output_(device, launcher,
                {.capacity = shape_.elements(),
                 .multiple = kAlignment,
                 .floats = pattern == Pattern::ones},
                expected()) {}

  JobFacts facts() const override {
    const std::uint64_t bytes = shape_.elements() * kElementBytes;
    return {.units = shape_.elements(),
            .work = static_cast<double>(bytes),
            .input = platform::digest_of((keyed() ? "keyed " : "ones ") + shape_.name()),
            .memory_bytes = bytes,
            .ceiling_work = static_cast<double>(bytes)};
  }

  void prepare(const Pass& pass) override { output_.poison(pass.range); }

  void run(const Pass& pass) override {
    const auto width = static_cast<std::uint32_t>(std::min(shape_.extents.back(), kWidestRow));
    // The limits keep a grid below 2^31 work-items.
    const Slicing slicing =
        keyed() ? Slicing{"keyed", 1 << 20, kAlignment, std::uint64_t{1} << 32}
                : Slicing{"ones", std::uint64_t{width} << 12, width, std::uint64_t{1} << 30};
    for (const auto& piece : output_.pieces(pass.range)) {
      launcher_.launch(slicing, piece.units, [&](Range slice) {
        const Target target{piece.output->buffer(), piece.base, slice};
        keyed() ? kernels_->enqueue_keyed(target, pass.nonce)
                : kernels_->enqueue_ones(target, width);
      });
    }
  }

  Json check(const Pass& pass, Depth depth, Audit& audit) override {
    sum_ = 0;
    // Ones carry no nonce, and their sum is part of the answer: the host always reads them.
    Json part = {
        {"elements", pass.range.size()},
        {"wrong", output_.check(pass.range, keyed() ? depth : Depth::every_element, audit)}};
    if (!keyed()) part["sum"] = sum_.load();
    return part;
  }

 private:
  bool keyed() const { return pattern_ == Pattern::keyed; }

  ExpectedArray expected() {
    ExpectedArray array{.write = keyed() ? write_hashes : write_ones,
                        .locate = [this](std::uint64_t index) { return shape_.locate(index); },
                        .keyed = keyed()};
    if (!keyed()) array.observe = [this](auto floats) { sum_ += sum_floats(floats); };
    return array;
  }

  Launcher& launcher_;
  Pattern pattern_;
  Shape shape_;
  std::unique_ptr<Kernels> kernels_;
  std::atomic<double> sum_ = 0;
  ArrayOutput output_;
};

}  // namespace

std::unique_ptr<Job> FillCase::bind(Device& device, Launcher& launcher) const {
  Shape shape = shape_for_(device);
  require_memory(device, shape.elements() * kElementBytes);
  return std::make_unique<FillJob>(device, launcher, pattern_, std::move(shape));
}

Json FillCase::merge(const std::vector<Json>& parts) const {
  std::uint64_t elements = 0;
  std::uint64_t wrong = 0;
  double sum = 0;
  for (const Json& part : parts) {
    elements += part.at("elements").get<std::uint64_t>();
    wrong += part.at("wrong").get<std::uint64_t>();
    if (pattern_ == Pattern::ones) sum += part.at("sum").get<double>();
  }
  Json answer = {{"elements", elements}, {"wrong", wrong}};
  if (pattern_ == Pattern::ones) {
    const bool whole = std::abs(sum) < 0x1p53 && sum == std::trunc(sum);
    answer["sum"] = whole ? Json(static_cast<std::int64_t>(sum)) : Json(sum);
  }
  return answer;
}

}  // namespace twinbench::fill
