#include "results/compare/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <list>
#include <map>

#include "results/model/case_views.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

using Variants = std::vector<CaseRow>;  // the rows of one name

void add_entry(Variants& variants, const Conditions& conditions, RowEntry entry) {
  const bool passed = entry.result->verdict == CaseVerdict::pass;
  auto row = std::ranges::find_if(variants, [&](const CaseRow& candidate) {
    if (candidate.conditions == conditions) return true;
    if (passed) return false;
    // It may have ended before it knew its input, or its implementation.
    Conditions known = candidate.conditions;
    known.implementation.clear();
    return conditions.input.empty() || known == conditions;
  });
  if (row == variants.end()) row = variants.insert(row, {.conditions = conditions});
  if (row->unit.empty()) row->unit = entry.result->unit.text();
  row->entries.push_back(entry);
}

// A run takes every workload's base cases before the larger ones.
void keep_workloads_together(std::list<Variants>& ordered) {
  const auto workload_of = [](const Variants& variants) {
    const std::string& name = variants.front().conditions.name;
    return name.substr(0, name.find('/'));
  };
  std::map<std::string, std::size_t> first_seen;
  for (const Variants& variants : ordered) {
    first_seen.try_emplace(workload_of(variants), first_seen.size());
  }
  ordered.sort([&](const Variants& a, const Variants& b) {
    return first_seen.at(workload_of(a)) < first_seen.at(workload_of(b));
  });
}

}  // namespace

Conditions conditions_of(const RunResult& run, const CaseResult& result) {
  std::string implementation = implementation_of(result);
  // A library's version may change between runs.
  if (implementation.starts_with("cuBLAS"))
    implementation = implementation.substr(0, implementation.find(' '));
  return {result.name, result.input, result.revision, run.mode.empty() ? "alone" : run.mode,
          implementation};
}

const CaseResult* find_passed(const RunResult& run, const Conditions& conditions) {
  for (const CaseResult& result : run.cases) {
    if (result.verdict == CaseVerdict::pass && result.name == conditions.name &&
        conditions_of(run, result) == conditions) {
      return &result;
    }
  }
  return nullptr;
}

std::string CaseRow::title() const {
  return variant.empty() ? conditions.name : fmt::format("{} ({})", conditions.name, variant);
}

const CaseResult* CaseRow::of(std::size_t device) const {
  const auto entry = std::ranges::lower_bound(entries, device, {}, &RowEntry::device);
  return entry != entries.end() && entry->device == device ? entry->result : nullptr;
}

// Only what differs between them is named.
void name_variants(Variants& variants) {
  const auto varies = [&](auto member) {
    return std::ranges::any_of(variants, [&](const CaseRow& row) {
      return row.conditions.*member != variants[0].conditions.*member;
    });
  };
  const bool input = varies(&Conditions::input);
  const bool revision = varies(&Conditions::revision);
  const bool mode = varies(&Conditions::mode);
  const bool implementation = varies(&Conditions::implementation);
  for (CaseRow& row : variants) {
    std::vector<std::string> parts;
    if (input) parts.push_back("input " + shorten(row.conditions.input, 16));
    if (revision) parts.push_back(fmt::format("revision {}", row.conditions.revision));
    if (mode) parts.push_back(row.conditions.mode);
    if (implementation) parts.push_back(row.conditions.implementation);
    std::erase(parts, "");
    row.variant = join(parts, ", ");
  }
}

std::vector<CaseRow> rows_of(const std::vector<DeviceRuns>& devices) {
  // A name first seen on a later device goes after the case that ran before it there.
  std::list<Variants> ordered;
  std::map<std::string, std::list<Variants>::iterator> places;
  // Cases that may have ended before they knew their conditions come last, and join a row that
  // fits.
  for (const bool passed : {true, false}) {
    for (std::size_t device = 0; device < devices.size(); ++device) {
      const RunResult& run = devices[device].latest();
      auto next = ordered.end();
      for (const CaseResult& result : run.cases) {
        const auto [place, is_new] = places.try_emplace(result.name);
        if (is_new) place->second = ordered.emplace(next);
        next = std::next(place->second);
        if ((result.verdict == CaseVerdict::pass) != passed) continue;
        add_entry(*place->second, conditions_of(run, result), {device, &result});
      }
    }
  }
  keep_workloads_together(ordered);
  std::vector<CaseRow> rows;
  for (Variants& variants : ordered) {
    name_variants(variants);
    for (CaseRow& row : variants) {
      std::ranges::stable_sort(row.entries, {}, &RowEntry::device);
      rows.push_back(std::move(row));
    }
  }
  return rows;
}

}  // namespace twinbench
