#pragma once

#include "harness/worker/measure.hpp"

namespace twinbench::testing {

// What a worker would report for the first case that the options describe.
inline CaseReport measure(Device& device, const std::map<std::string, std::string>& options,
                          const Effort& effort = {.least_repetitions = 3, .most_repetitions = 3}) {
  const Catalogue catalogue = plan_cases({.options = options});
  Bench bench(device);
  Listener nobody;
  Measurement measurement(catalogue.at(0), bench, nobody, effort);
  measurement.run_whole();
  return measurement.report();
}

}  // namespace twinbench::testing
