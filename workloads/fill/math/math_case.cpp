#include "workloads/fill/math/math_case.hpp"

#include <fmt/format.h>

#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "workloads/fill/math/math_job.hpp"

namespace twinbench::fill::math {
namespace {

constexpr std::uint64_t kBaseElements = 1 << 22;
constexpr std::uint64_t kMostElements = 1 << 30;

class MathCase final : public Case {
 public:
  MathCase(CaseInfo info, Precision precision, Shape shape, std::uint64_t seed)
      : Case(std::move(info)), precision_(precision), shape_(std::move(shape)), seed_(seed) {}

  std::unique_ptr<Job> bind(Device& device, Launcher& launcher) const override {
    return make_math_job(device, launcher, precision_, shape_, seed_);
  }

  Json merge(const std::vector<Json>& parts) const override {
    Json answer;
    for (const char* key : {"elements", "wrong"}) {
      std::uint64_t total = 0;
      for (const Json& part : parts) total += part.at(key).get<std::uint64_t>();
      answer[key] = total;
    }
    return answer;
  }

 private:
  Precision precision_;
  Shape shape_;
  std::uint64_t seed_;
};

std::uint64_t parse_fixed_size(const std::string& size) {
  if (size.ends_with('%')) {
    throw InputError(
        fmt::format("--size {}: --pattern math takes a fixed size, such as 64MiB; to "
                    "test memory, use --pattern keyed",
                    size));
  }
  return parse_bytes("--size", size);
}

}  // namespace

void add_cases(const Request& request, Cases& cases) {
  const auto shape_text = request.option("--shape");
  const auto size_text = request.option("--size");
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    const std::uint64_t element_bytes = precision == Precision::f32 ? 4 : 8;
    const auto add = [&](const std::string& suffix, const Shape& shape) {
      if (shape.elements() == 0 || shape.elements() > kMostElements) {
        throw InputError(fmt::format("--pattern math takes 1 to {} elements, not {}", kMostElements,
                                     shape.elements()));
      }
      const CaseInfo info{.name = fmt::format("fill/math/f{}{}", 8 * element_bytes, suffix),
                          .unit = "B/s",
                          .shareable = false};
      cases.push_back(std::make_unique<MathCase>(info, precision, shape, request.seed));
    };
    if (shape_text) {
      const Shape shape = parse_shape(*shape_text);
      add("/" + shape.name(), shape);
    }
    if (size_text) {
      const std::uint64_t elements = divide_up(parse_fixed_size(*size_text), element_bytes);
      add("/" + size_name(elements * element_bytes), {{elements}});
    }
    if (!shape_text && !size_text) add("", {{kBaseElements}});
  }
}

}  // namespace twinbench::fill::math
