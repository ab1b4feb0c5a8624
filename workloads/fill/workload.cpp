// Fill: write an array, and check every element of it. math/ fills one with function values.

#include <fmt/format.h>

#include <utility>

#include "backends/kernel.hpp"
#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "programs/fill.hpp"
#include "programs/fill_math.hpp"
#include "workloads/fill/job.hpp"
#include "workloads/fill/math/job.hpp"

namespace twinbench {
namespace fill {
namespace {

constexpr std::uint64_t kMebibyte = 1 << 20;
constexpr double kLargestShare = 0.9;

CaseInfo info_for(Pattern pattern, const std::string& size) {
  return {.name = fmt::format("fill/{}/{}", pattern == Pattern::ones ? "ones" : "keyed", size),
          .unit = "B/s",
          .shareable = false,
          .ceiling = Ceiling::memory,
          .expect_programs = expects<programs::fill>};
}

std::unique_ptr<Case> fixed_case(CaseInfo info, Pattern pattern, const Shape& shape) {
  return std::make_unique<FillCase>(std::move(info), pattern, [shape](Device&) { return shape; });
}

std::unique_ptr<Case> shaped_case(Pattern pattern, const Shape& shape) {
  return fixed_case(info_for(pattern, shape.name()), pattern, shape);
}

// Whole mebibytes, so that twins with nearly equal free memory often get the same input.
Shape share_of_memory(Device& device, double share) {
  const std::uint64_t free = device.free_memory();
  const auto bytes = static_cast<std::uint64_t>(static_cast<double>(free) * share);
  return {{std::max(bytes / kMebibyte, std::uint64_t{1}) * kMebibyte / kElementBytes}};
}

std::unique_ptr<Case> sized_case(Pattern pattern, const std::string& size) {
  if (size.ends_with('%')) {
    const double share = parse_percent("--size", size);
    if (share == 0 || share > kLargestShare) {
      throw InputError(fmt::format("--size {}: a share must be above 0% and at most 90%", size));
    }
    return std::make_unique<FillCase>(
        info_for(pattern, fmt::format("{:g}%", share * 100)), pattern,
        [share](Device& device) { return share_of_memory(device, share); });
  }
  const std::uint64_t elements = divide_up(parse_bytes("--size", size), kElementBytes);
  if (elements == 0) throw InputError("--size 0: an empty fill would test nothing");
  return fixed_case(info_for(pattern, size_name(elements * kElementBytes)), pattern, {{elements}});
}

void add_keyed_ladder(Cases& cases) {
  constexpr std::uint64_t kGrowth = 8;
  std::string below;
  for (std::uint64_t bytes = 64 * kMebibyte; bytes <= 4096 * kMebibyte; bytes *= kGrowth) {
    CaseInfo info = info_for(Pattern::keyed, size_name(bytes));
    info.below = std::exchange(below, info.name);
    info.growth = kGrowth;
    cases.push_back(fixed_case(info, Pattern::keyed, {{bytes / kElementBytes}}));
  }
}

// Most of a card, leaving room for the other cases. A CPU's memory is the whole machine's, so
// it gets only a part.
std::unique_ptr<Case> soak_case() {
  return std::make_unique<FillCase>(
      info_for(Pattern::keyed, "most"), Pattern::keyed, [](Device& device) {
        Shape shape = share_of_memory(device, 0.85);
        if (device.info().type == DeviceType::cpu) {
          shape.extents[0] = std::min(shape.extents[0], 256 * kMebibyte / kElementBytes);
        }
        return shape;
      });
}

// One for floats and one for doubles: the base cases, or those of the --shape and --size.
void add_math_cases(const Request& request, Cases& cases) {
  constexpr std::uint64_t kBaseElements = 1 << 22;
  constexpr std::uint64_t kMostElements = 1 << 30;
  const auto shape_text = request.option("--shape");
  const auto size_text = request.option("--size");
  if (size_text && size_text->ends_with('%')) {
    throw InputError(
        fmt::format("--size {}: --pattern math takes a fixed size, such as 64MiB; to "
                    "test memory, use --pattern keyed",
                    *size_text));
  }
  for (const std::uint64_t element_bytes : {4, 8}) {
    const auto add = [&](const std::string& suffix, const Shape& shape) {
      if (shape.elements() == 0 || shape.elements() > kMostElements) {
        throw InputError(fmt::format("--pattern math takes 1 to {} elements, not {}", kMostElements,
                                     shape.elements()));
      }
      const CaseInfo info{.name = fmt::format("fill/math/f{}{}", 8 * element_bytes, suffix),
                          .unit = "B/s",
                          .shareable = false,
                          .expect_programs = expects<programs::fill_math>};
      const auto make_job = element_bytes == 4 ? math::make_job<float> : math::make_job<double>;
      cases.push_back(make_case(info, [=, seed = request.seed](Device& device, Launcher& launcher) {
        return make_job(device, launcher, shape, seed);
      }));
    };
    if (shape_text) {
      const Shape shape = parse_shape(*shape_text);
      add("/" + shape.name(), shape);
    }
    if (size_text) {
      const std::uint64_t elements = divide_up(parse_bytes("--size", *size_text), element_bytes);
      add("/" + size_name(elements * element_bytes), {{elements}});
    }
    if (!shape_text && !size_text) add("", {{kBaseElements}});
  }
}

Cases plan(const Request& request) {
  const auto pattern = request.option("--pattern");
  const auto shape = request.option("--shape");
  const auto size = request.option("--size");
  if (pattern && pattern != "ones" && pattern != "keyed" && pattern != "math") {
    throw InputError(fmt::format("--pattern: '{}' is not ones, keyed or math", *pattern));
  }

  Cases cases;
  if (pattern == "math") {
    add_math_cases(request, cases);
    return cases;
  }
  if (shape) {
    cases.push_back(
        shaped_case(pattern == "keyed" ? Pattern::keyed : Pattern::ones, parse_shape(*shape)));
  }
  if (size) cases.push_back(sized_case(pattern == "ones" ? Pattern::ones : Pattern::keyed, *size));
  if (!cases.empty()) return cases;

  if (!pattern || pattern == "ones") cases.push_back(shaped_case(Pattern::ones, {{750, 56, 56}}));
  if (!pattern || pattern == "keyed") {
    request.soak ? cases.push_back(soak_case()) : add_keyed_ladder(cases);
  }
  if (!pattern) add_math_cases(request, cases);
  return cases;
}

}  // namespace
}  // namespace fill

Workload fill_workload() {
  return {"fill",
          {{"--pattern", "ones|keyed|math", "What to write"},
           {"--shape", "AxBxC", "The array's extents, such as 750x56x56"},
           {"--size", "SIZE", "The array's size, such as 4GiB, or 90% of free memory"}},
          fill::plan};
}

}  // namespace twinbench
