#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/protocol.hpp"

namespace twinbench {

// Decides before each repetition whether it is the last, since the host checks all of that one.
class StoppingRule {
 public:
  explicit StoppingRule(const Effort& effort) : effort_(effort) {}

  bool next_is_last(const std::vector<double>& seconds, double elapsed_seconds,
                    double iteration_seconds) const;

 private:
  Effort effort_;
};

// Has Google Benchmark run one repetition, with the manual time that `iterate` returns, and gives
// back the time that it reports. Exceptions pass through.
double benchmark_repetition(const std::string& name, const std::function<double()>& iterate);

}  // namespace twinbench
