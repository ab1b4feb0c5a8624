#include "harness/catalogue.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "platform/errors.hpp"
#include "results/json/json.hpp"

namespace twinbench {
namespace {

bool selected_by_options(const Workload& workload, const Selection& selection) {
  // An option that does not ask for the workload still reaches a case of it that is named.
  const bool case_named = std::ranges::any_of(selection.cases, [&](const std::string& name) {
    return name.starts_with(workload.name + '/');
  });
  return std::ranges::any_of(workload.options, [&](const OptionSpec& option) {
    return (option.selects || case_named) && selection.options.contains(option.flag);
  });
}

// Those that are named; or else those whose options are given; or else all.
std::vector<const Workload*> chosen_workloads(const Selection& selection) {
  for (const std::string& name : selection.workloads) {
    if (std::ranges::count(workloads(), name, &Workload::name) > 0) continue;
    throw InputError(fmt::format("'{}' is not a workload; choose from {}", name, workload_names()));
  }
  const auto asked_for = [&](const Workload& workload) {
    return selection.workloads.empty() ? selected_by_options(workload, selection)
                                       : std::ranges::count(selection.workloads, workload.name) > 0;
  };
  std::vector<const Workload*> chosen;
  for (const Workload& workload : workloads()) {
    if (asked_for(workload) || std::ranges::none_of(workloads(), asked_for))
      chosen.push_back(&workload);
  }
  return chosen;
}

void add_cases(const Workload& workload, const Selection& selection, Catalogue& catalogue) {
  Request request{selection.options, selection.seed,  selection.scratch,
                  selection.soak,    selection.quick, selection.gathering};
  std::erase_if(request.options, [&](auto& option) { return !has_option(workload, option.first); });
  for (auto& planned : workload.plan(request))
    catalogue.push_back({workload.name, std::move(planned)});
}

}  // namespace

std::string workload_names() {
  std::string names;
  for (const Workload& workload : workloads()) names += (names.empty() ? "" : ", ") + workload.name;
  return names;
}

bool has_option(const Workload& workload, const std::string& flag) {
  return std::ranges::count(workload.options, flag, &OptionSpec::flag) > 0;
}

CaseResult PlannedCase::blank_result() const {
  // A file knows the probes as one case.
  return {.name = info().measures == Ceiling::none ? info().name : workload,
          .workload = workload,
          .revision = info().revision,
          .unit = info().unit};
}

CaseResult PlannedCase::skipped(const std::string& reason, SkipCause cause) const {
  CaseResult result = blank_result();
  result.verdict = CaseVerdict::skipped;
  result.reason = reason;
  result.skip_cause = cause;
  return result;
}

Catalogue plan_cases(const Selection& selection) {
  const auto chosen = chosen_workloads(selection);
  for (const auto& option : selection.options) {
    if (std::ranges::none_of(chosen, [&](auto* one) { return has_option(*one, option.first); })) {
      throw InputError(fmt::format("{} is not an option of the workloads chosen", option.first));
    }
  }
  Catalogue catalogue;
  for (const Workload* workload : chosen) add_cases(*workload, selection, catalogue);
  return catalogue;
}

const Catalogue& probes(bool quick) {
  const auto planned = [](bool small) {
    Catalogue catalogue;
    add_cases(probe_workload(), {.quick = small}, catalogue);
    return catalogue;
  };
  static const Catalogue kUsual = planned(false);
  static const Catalogue kQuick = planned(true);
  return quick ? kQuick : kUsual;
}

const PlannedCase& find_case(const Catalogue& catalogue, const std::string& name) {
  std::vector<std::string> names;
  for (const PlannedCase& planned : catalogue) {
    // Names cross to the workers and into files as JSON, which cannot hold every byte.
    if (dump_json(planned.info().name) == dump_json(name)) return planned;
    names.push_back(planned.info().name);
  }
  throw InputError(
      fmt::format("there is no case '{}'; the options give {}", name, fmt::join(names, ", ")));
}

}  // namespace twinbench
