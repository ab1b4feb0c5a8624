#include <algorithm>
#include <cmath>

#include "results/accept/checks.hpp"
#include "results/compare/speed.hpp"
#include "results/statistics.hpp"

namespace twinbench {
namespace {

// In watts; 0 if it is unknown.
long power_limit_of(const Sighting& seen) {
  return std::lround(seen.sensors().value_or(Telemetry()).power_limit_w.value_or(0));
}

std::uint64_t upper_median(const std::vector<std::uint64_t>& sorted) {
  return sorted.size() < 2 ? 0 : sorted[sorted.size() / 2];
}

}  // namespace

std::vector<Sighting> timed_cases(const DeviceRuns& view) {
  std::vector<Sighting> cases = view.latest_of_each_case();
  std::erase_if(cases, [](const Sighting& seen) {
    return seen.run->mode == "split" || !shows_the_card(seen.result);
  });
  return cases;
}

Yardsticks::Yardsticks(const std::vector<Candidate>& cards,
                       const std::vector<RunResult>& references)
    : references_(references) {
  for (const Candidate& card : cards) {
    memory_bytes_[card.record().name].push_back(card.record().memory_bytes);
    compute_units_[card.record().name].push_back(card.record().compute_units);
    for (const DeviceRuns* view : card.views) {
      for (const Sighting& seen : timed_cases(*view))
        rates_[likeness_of(seen)].push_back(*seen.result->rate);
    }
  }
  for (auto& [likeness, rates] : rates_) std::ranges::sort(rates);
  for (auto& [name, sizes] : memory_bytes_) std::ranges::sort(sizes);
  for (auto& [name, counts] : compute_units_) std::ranges::sort(counts);
}

Yardsticks::Likeness Yardsticks::likeness_of(const Sighting& seen) {
  return {model_of(seen.run->device), power_limit_of(seen), conditions_of(*seen.run, *seen.result)};
}

std::optional<double> Yardsticks::twins_rate(const Sighting& own) const {
  const std::vector<double>& rates = rates_.at(likeness_of(own));
  return rates.size() < 2 ? std::nullopt : std::optional(median_without(rates, *own.result->rate));
}

std::optional<double> Yardsticks::reference_rate(const Sighting& own, bool of_soak) const {
  for (const RunResult& reference : references_) {
    if (model_of(reference.device) != model_of(own.run->device) ||
        (reference.mode == "soak") != of_soak)
      continue;
    // Other cards at work beside it leave its own cases as quick as they are alone.
    Conditions conditions = conditions_of(*own.run, *own.result);
    conditions.mode = reference.mode;
    const CaseResult* known = find_passed(reference, conditions);
    if (!shows_the_card(known)) continue;
    const long limit = power_limit_of({&reference, known});
    if (limit == 0 || power_limit_of(own) == 0 || limit == power_limit_of(own)) return known->rate;
  }
  return std::nullopt;
}

const DeviceRecord* Yardsticks::reference_named(const std::string& name) const {
  const auto found =
      std::ranges::find(references_, name, [](const RunResult& run) { return run.device.name; });
  return found == references_.end() ? nullptr : &found->device;
}

std::uint64_t Yardsticks::usual_memory_bytes(const std::string& name) const {
  return upper_median(memory_bytes_.at(name));
}

std::uint64_t Yardsticks::usual_compute_units(const std::string& name) const {
  return upper_median(compute_units_.at(name));
}

}  // namespace twinbench
