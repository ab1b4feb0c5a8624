#pragma once

#include <map>
#include <string>
#include <vector>

#include "workloads/workload.hpp"

namespace twinbench {

// What the user asked to be computed. Any process makes the same catalogue from it.
struct Selection {
  std::vector<std::string> workloads;
  std::map<std::string, std::string> options;
  std::uint64_t seed = 1;
  std::string scratch;
  bool soak = false;
  bool quick = false;
  std::vector<std::string> cases;  // --case
  std::optional<Gathering> gathering;

  friend bool operator==(const Selection&, const Selection&) = default;
};

struct PlannedCase {
  std::string workload;
  std::unique_ptr<Case> definition;

  const CaseInfo& info() const { return definition->info(); }
  // With its names filled in and nothing measured.
  CaseResult blank_result() const;
  CaseResult skipped(const std::string& reason, SkipCause cause = SkipCause::unsuited) const;
};

using Catalogue = std::vector<PlannedCase>;

// Both throw InputError, for an option, workload or case that does not exist or makes no sense.
Catalogue plan_cases(const Selection& selection);
const PlannedCase& find_case(const Catalogue& catalogue, const std::string& name);

// The cases that measure ceilings. They take less memory in a quick run.
const Catalogue& probes(bool quick);

std::string workload_names();  // "fill, permutation"
bool has_option(const Workload& workload, const std::string& flag);

}  // namespace twinbench
