// Matrix: products of whole numbers, which are exact, through the path that users' programs take.

#include "workloads/workload.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "backends/matrix/formats.hpp"
#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "workloads/matrix/job.hpp"
#include "workloads/matrix/multiplier.hpp"

namespace twinbench {
namespace matrix {
namespace {

constexpr u64 kBaseOrder = 256;
constexpr u64 kMiddleOrder = 2048;
constexpr u64 kTopOrder = 8192;

std::string name_of(u32 format, u64 order) {
  return fmt::format("matrix/{}/{}", kFormatNames.at(format), order);
}

std::optional<u32> chosen_format(const Request& request) {
  const auto type = request.option("--type");
  if (!type) return std::nullopt;
  const auto* found = std::ranges::find(kFormatNames, *type);
  if (found == kFormatNames.end()) {
    throw InputError(
        fmt::format("--type: '{}' is not one of {}", *type, fmt::join(kFormatNames, ", ")));
  }
  return found - kFormatNames.begin();
}

bool is_on(const Request& request, const std::string& flag) {
  const std::string value = request.option(flag).value_or("on");
  if (value != "on" && value != "off")
    throw InputError(fmt::format("{}: '{}' is not on or off", flag, value));
  return value == "on";
}

Cases plan(const Request& request) {
  const bool wgmma = is_on(request, "--wgmma");
  // The library would use that instruction.
  const bool cublas = is_on(request, "--cublas") && wgmma;
  Cases cases;
  const auto add = [&](u32 format, u64 order, const std::string& below = "", double growth = 1) {
    // The base case is the same in every run, and is too small for the library to matter.
    const Product product{format, order, request.seed,
                          cublas && !request.quick && order > kBaseOrder, wgmma};
    const CaseInfo info{.name = name_of(format, order),
                        .revision = 2,
                        .unit = "op/s",
                        .below = below,
                        .growth = growth,
                        .shareable = false,
                        .soak_weight = order >= kTopOrder ? 3.0 : 0.25,
                        .expect_programs = expect_programs};
    cases.push_back(make_case(info, [product](Device& device, Launcher& launcher) {
      return make_job(product, device, launcher);
    }));
  };

  const auto chosen = chosen_format(request);
  const std::vector<u32> base = chosen ? std::vector{*chosen} : std::vector<u32>{kBf16, kF32};
  if (const auto text = request.option("--order")) {
    const u64 order = parse_count("--order", *text, 128, 32768);
    if (order % 128 != 0) throw InputError(fmt::format("--order {}: not a multiple of 128", order));
    for (const u32 format : base) add(format, order);
    return cases;
  }
  // Every device has f32, so its time says whether the large products are within reach.
  const u32 guide = chosen.value_or(kF32);
  for (const u32 format : base) add(format, kBaseOrder);
  add(guide, kMiddleOrder, name_of(guide, kBaseOrder), std::pow(kMiddleOrder / kBaseOrder, 3));
  for (u32 format = 0; format < kFormats; ++format) {
    if (chosen && format != chosen) continue;
    add(format, kTopOrder, name_of(guide, kMiddleOrder), std::pow(kTopOrder / kMiddleOrder, 3));
  }
  return cases;
}

}  // namespace
}  // namespace matrix

Workload matrix_workload() {
  return {"matrix",
          {{"--type", "TYPE", "The operands: bf16, f16, tf32, f8, i8, f64 or f32"},
           {"--order", "N", "The side of the matrices, a multiple of 128"},
           {"--cublas", "on|off", "Whether CUDA uses cuBLAS where it is installed (on)", false},
           {"--wgmma", "on|off", "Whether Hopper uses its own tensor instruction, and cuBLAS (on)",
            false}},
          matrix::plan};
}

}  // namespace twinbench
