#include "harness/worker/repetitions.hpp"

#include <benchmark/benchmark.h>

#include <cmath>
#include <exception>

#include "results/statistics.hpp"

namespace twinbench {
namespace {

constexpr std::size_t kSamplesForStability = 10;  // compare.py's U test wants 9
constexpr double kStableError = 0.005;
constexpr double kLongIterationSeconds = 3;

bool median_is_stable(const std::vector<double>& seconds) {
  constexpr double kMedianErrorPerMeanError = 1.253;
  return kMedianErrorPerMeanError * relative_spread(seconds) /
             std::sqrt(static_cast<double>(seconds.size())) <
         kStableError;
}

// The library's own reporters write NaN into JSON and suffixes into names.
class TimeCollector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) seconds.push_back(run.real_accumulated_time);
  }

  std::vector<double> seconds;
};

}  // namespace

bool StoppingRule::next_is_last(const std::vector<double>& seconds, double elapsed_seconds,
                                double iteration_seconds) const {
  const std::size_t with_next = seconds.size() + 1;
  if (with_next >= effort_.most_repetitions) return true;
  if (effort_.least_repetitions == effort_.most_repetitions) return false;
  if (iteration_seconds > std::max(kLongIterationSeconds, effort_.budget_seconds)) return true;
  if (with_next < effort_.least_repetitions) return false;
  if (elapsed_seconds + 2 * iteration_seconds > effort_.budget_seconds) return true;
  return effort_.stop_when_stable && with_next >= kSamplesForStability && median_is_stable(seconds);
}

double benchmark_repetition(const std::string& name, const std::function<double()>& iterate) {
  std::exception_ptr failure;
  const auto body = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        state.SetIterationTime(iterate());
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), body)->UseManualTime()->Iterations(1)->Repetitions(1);
  TimeCollector collector;
  benchmark::RunSpecifiedBenchmarks(&collector, ".");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
  return collector.seconds.at(0);
}

}  // namespace twinbench
