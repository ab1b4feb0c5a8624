// Combination: list every k-subset of n indices or, in cover/, check a covering array.

#include <fmt/format.h>

#include "backends/kernel.hpp"
#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "programs/combination.hpp"
#include "workloads/combination/cover/job.hpp"
#include "workloads/combination/job.hpp"
#include "workloads/input/tables/cover_table.hpp"

namespace twinbench {
namespace combination {
namespace {

CaseInfo named(const std::string& name) {
  const int revision = name.starts_with("cover") ? 3 : 1;
  return {.name = "combination/" + name,
          .revision = revision,
          .unit = "combinations/s",
          .expect_programs = expects<programs::combination>};
}

CaseInfo named(std::string_view kind, const Subsets& subsets) {
  return named(fmt::format("{}/{}c{}", kind, subsets.columns(), subsets.strength()));
}

CaseInfo above(const Subsets& below, std::string_view kind, const Subsets& subsets) {
  CaseInfo info = named(kind, subsets);
  info.below = named(kind, below).name;
  info.growth = static_cast<double>(subsets.count()) / static_cast<double>(below.count());
  return info;
}

ListSpec whole(const Subsets& subsets) {
  return {subsets, {0, subsets.count()}};
}

Cases standard_cases(std::uint64_t seed) {
  const Subsets tiny(20, 3), small(100, 4), large(400, 4);
  const Subsets narrow(40, 3), wide(200, 4);
  Cases cases;
  cases.push_back(list_case(named("list", tiny), whole(tiny)));
  cases.push_back(list_case(named("list", small), whole(small)));
  cases.push_back(list_case(above(small, "list", large), whole(large)));
  cases.push_back(cover_case(named("cover", narrow), generate_table(40, 3, seed)));
  cases.push_back(cover_case(above(narrow, "cover", wide), generate_table(200, 4, seed)));
  return cases;
}

std::optional<std::uint64_t> number(const Request& request, const std::string& flag,
                                    std::uint64_t least, std::uint64_t most) {
  const auto text = request.option(flag);
  return text ? std::optional(parse_count(flag, *text, least, most)) : std::nullopt;
}

Cases list_cases(const Request& request) {
  constexpr std::uint64_t kLongList = std::uint64_t{1} << 31;
  constexpr std::uint64_t kExcerptIndices = 1 << 22;
  const Subsets subsets(number(request, "--columns", 1, kMostColumns).value_or(20),
                        number(request, "--strength", 1, kMostListStrength).value_or(3));
  ListSpec spec = whole(subsets);
  spec.rank = number(request, "--rank", 0, subsets.count() - 1);
  spec.users_own = true;
  Cases cases;
  // A long list may be skipped for its time, and the user still wants the set at the rank.
  if (spec.rank && subsets.count() > kLongList) {
    ListSpec excerpt = spec;
    excerpt.ranks = Range{*spec.rank, subsets.count()}.first(kExcerptIndices / subsets.strength());
    CaseInfo info = named("list", subsets);
    info.name += fmt::format("/from/{}", *spec.rank);
    cases.push_back(list_case(info, excerpt));
  }
  cases.push_back(list_case(named("list", subsets), spec));
  return cases;
}

Cases table_cases(const std::filesystem::path& path, const Request& request) {
  for (const std::string flag : {"--columns", "--rank"}) {
    if (request.option(flag)) throw InputError(flag + " is for lists, and cannot go with --table");
  }
  const auto strength = number(request, "--strength", 1, kMostCoverStrength);
  Table table = input::interpret_table(input::read_token_table(path, request), path.string(),
                                       strength, input::read_matching(request));
  CaseInfo info = named(fmt::format("cover/table/{}/{}", path.stem().string(), table.strength));
  info.input_path = path.string();
  Cases cases;
  cases.push_back(cover_case(std::move(info), std::move(table)));
  return cases;
}

Cases plan_cases(const Request& request) {
  if (const auto path = request.option("--table")) return table_cases(*path, request);
  if (request.option("--columns") || request.option("--strength") || request.option("--rank")) {
    return list_cases(request);
  }
  return standard_cases(request.seed);
}

}  // namespace
}  // namespace combination

Workload combination_workload() {
  std::vector<OptionSpec> options = {
      {"--columns", "N", "List the sets of indices below N (default 20)"},
      {"--strength", "K", "Indices in a set (default 3), or a table's columns in one (1 to 6)"},
      {"--rank", "R", "Show the list's set of this rank, counted from 0"},
      {"--table", "FILE", "Check that every K columns hold every tuple of their values"},
      input::matching_option()};
  for (const OptionSpec& option : input::dialect_options()) options.push_back(option);
  return {"combination", options, combination::plan_cases};
}

}  // namespace twinbench
