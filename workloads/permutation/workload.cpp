// Permutation: the cost of the closed tour for every order of some cities.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "backends/kernel.hpp"
#include "platform/quantities.hpp"
#include "programs/permutation.hpp"
#include "workloads/input/tsplib/tsplib.hpp"
#include "workloads/permutation/job.hpp"
#include "workloads/workload.hpp"

namespace twinbench {
namespace permutation {
namespace {

constexpr u32 kBaseCities = 12;
constexpr u32 kTopCities = 15;

class ScanCase : public Case {
 public:
  ScanCase(CaseInfo info, Problem problem) : Case(std::move(info)), problem_(std::move(problem)) {}

  std::unique_ptr<Job> bind(Device& device, Launcher& launcher) const override {
    return make_scan_job(problem_, device, launcher);
  }

  Json merge(const std::vector<Json>& parts) const override { return merge_scans(problem_, parts); }

  std::vector<std::string> describe(const CaseResult& result) const override {
    const Json& answer = result.answer;
    if (info().input_path.empty()) return {};
    if (!answer.contains("best_tour") || answer["best_tour"].is_null()) return {};
    return {fmt::format("best tour: {}", fmt::join(answer["best_tour"].get<Tour>(), " ")),
            fmt::format("cost: {} (orders tried: {})", answer["best_cost"].dump(),
                        answer["orders"].dump())};
  }

 private:
  Problem problem_;
};

CaseInfo scan_info(const std::string& label) {
  return {.name = "permutation/" + label,
          .unit = "orders/s",
          .ceiling = Ceiling::integer_issue,
          .expect_programs = expects<programs::permutation>};
}

Cases ladder(u64 seed) {
  Cases cases;
  for (u32 cities = kBaseCities; cities <= kTopCities; ++cities) {
    CaseInfo info = scan_info(std::to_string(cities));
    if (!cases.empty()) {
      info.below = cases.back()->info().name;
      info.growth = cities;
    }
    cases.push_back(std::make_unique<ScanCase>(info, Problem::generate(cities, seed)));
  }
  return cases;
}

Cases plan_scans(const Request& request) {
  std::optional<u32> cities;
  if (const auto text = request.option("--cities")) {
    cities = parse_count("--cities", *text, 2, kMostCities);
  }
  Cases cases;
  if (const auto file = request.option("--tsplib")) {
    static_assert(input::kMostTsplibCities == kMostCities);
    const input::Tsplib tsplib = input::read_tsplib(*file, cities);
    CaseInfo info = scan_info(fmt::format("tsplib/{}/{}", tsplib.name, tsplib.matrix.size()));
    info.input_path = *file;
    cases.push_back(std::make_unique<ScanCase>(info, Problem(tsplib.matrix, true, *file)));
  } else if (cities) {
    cases.push_back(std::make_unique<ScanCase>(scan_info(std::to_string(*cities)),
                                               Problem::generate(*cities, request.seed)));
  } else {
    cases = ladder(request.seed);
  }
  return cases;
}

}  // namespace
}  // namespace permutation

Workload permutation_workload() {
  return {"permutation",
          {{"--cities", "N", "Scan every order of N cities, from 2 to 20"},
           {"--tsplib", "FILE", "Scan the cities of a TSPLIB file; with --cities, its first N"}},
          permutation::plan_scans};
}

}  // namespace twinbench
