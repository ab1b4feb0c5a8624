#include "harness/worker/measure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <new>
#include <thread>

#include "harness/worker/diagnosis.hpp"
#include "harness/worker/stopping_rule.hpp"
#include "platform/errors.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench {
namespace {

void note_device_error(const DeviceError& error, CaseFacts& facts) {
  using Kind = DeviceError::Kind;
  const Kind kind = error.kind();
  if (kind == Kind::unsupported) {
    facts.excuse = {SkipCause::unbuilt, fmt::format("unsupported ({})", error.what())};
  } else if (kind == Kind::host) {
    facts.excuse = {SkipCause::hindered, error.what()};
  } else if (kind == Kind::busy) {
    facts.excuse = {SkipCause::busy, fmt::format("busy ({})", error.what())};
  } else {
    facts.troubles.push_back({kind == Kind::allocation        ? FindingKind::allocation
                              : kind == Kind::build           ? FindingKind::build
                              : kind == Kind::watchdog        ? FindingKind::watchdog
                              : kind == Kind::uncorrected_ecc ? FindingKind::ecc
                              : kind == Kind::illegal_access  ? FindingKind::out_of_bounds
                                                              : FindingKind::api_error,
                              error.what()});
  }
}

}  // namespace

void record_trouble(CaseReport& report, const std::function<void()>& work) {
  try {
    work();
  } catch (const Skip& skip) {
    report.facts.excuse = {skip.cause(), skip.what()};
  } catch (const std::bad_alloc&) {
    report.facts.excuse = {SkipCause::hindered, "the host ran out of memory"};
  } catch (const DeviceError& error) {
    report.worker_sound = false;
    note_device_error(error, report.facts);
  } catch (const InputError&) {
    throw;
  } catch (const EnvironmentError&) {
    throw;
  } catch (const std::filesystem::filesystem_error& error) {
    throw EnvironmentError(error.what());
  } catch (const std::exception& error) {
    report.facts.troubles.push_back({FindingKind::internal, error.what()});
  }
}

Measurement::Measurement(const PlannedCase& planned, Bench& bench, Listener& listener,
                         const Effort& effort)
    : planned_(planned),
      bench_(bench),
      listener_(listener),
      effort_(effort),
      launcher_(bench.device, listener, effort),
      report_{.result = planned.blank_result(),
              .facts = {.device_opened = true},
              .routes = bench.routes} {}

const CaseReport& Measurement::measure(std::optional<Range> share) {
  CaseResult& result = report_.result;
  const auto attempt = [&] {
    if (!runner_) bind();
    const Range range = share.value_or(runner_->all_units());
    if (!range.empty()) repeat(range, !share);
  };
  record_trouble(report_, [&] {
    try {
      attempt();
    } catch (const Skip& skip) {
      if (skip.cause() != SkipCause::too_long || share || report_.facts.wrong) throw;
      // One stall of the host or the driver is enough to make a case look too long.
      runner_.reset();
      attempt();
    }
  });
  if (runner_) result.iterations = iterations_passed();
  if (result.iterations > 0) result.memory_tested_bytes = runner_->facts().memory_bytes;
  const auto budget = bench_.device.info().memory_budget();
  if (!budget && bench_.device.info().can_spill()) result.details[kMayHaveSpilledKey] = true;
  if (budget && budget->used > budget->allowed) {
    result.memory_tested_bytes = 0;
    report_.facts.excuse = {SkipCause::busy,
                            "busy (the system has moved some of the card's memory to the host's)"};
  }
  const bool by_events = result.timer != "host" && !bench_.timer.lie();
  result.longest_launch_ms = 1e3 * launcher_.longest_launch_seconds(by_events);
  for (Trouble& trouble : report_.facts.troubles) {
    trouble.launch_seconds = launcher_.failed_launch_seconds();
    // Drivers have many names for a reset.
    if (const auto limit = bench_.device.info().watchdog_seconds();
        limit && trouble.kind == FindingKind::api_error && trouble.launch_seconds >= 0.9 * *limit)
      trouble.kind = FindingKind::watchdog;
  }
  if (!runner_) return report_;
  report_.done = runner_->take_work_done();
  report_.facts.groups_by_multiprocessor = runner_->groups_by_multiprocessor();
  return report_;
}

void Measurement::begin_again(const Effort& effort) {
  effort_ = effort;
  report_ = {planned_.blank_result(), {.device_opened = true}};
  samples_.clear();
  units_done_ = 0;
  passed_before_ = runner_->iterations_passed();
  note_job();
}

void Measurement::bind() {
  launcher_.begin_iteration();
  runner_.emplace(*planned_.definition, bench_, launcher_);
  passed_before_ = 0;
  note_job();
}

void Measurement::note_job() {
  const JobFacts& job = runner_->facts();
  report_.result.input = job.input;
  report_.result.work = job.work;
  report_.units = job.units;
  listener_.so_far(report_);
}

// A job's first iteration is cold, and not timed. The host looks at all of its output and of the
// last one's; in between, a digest may stand in.
void Measurement::repeat(Range range, bool whole) {
  std::vector<Sample> samples;
  std::vector<double> seconds;
  double guess = 0;  // at an iteration's time
  double busy_when_warm = launcher_.busy_seconds();
  report_.iteration_seconds = std::numeric_limits<double>::max();
  for (Stopwatch elapsed;;) {
    const bool cold = iterations_passed() == 0;
    if (effort_.stepped && !cold) step_load(elapsed.seconds());
    const std::uint64_t ahead =
        cold ? 0 : repetitions_ahead(effort_, seconds, elapsed.seconds(), guess);
    if (!cold) {
      listener_.expect_seconds_left(
          ahead == 0 ? guess : std::max(2 * guess, effort_.budget_seconds - elapsed.seconds()));
    }
    for (Iteration& iteration : ahead == 0 ? runner_->repeat(range, Depth::every_element, 1)
                                           : runner_->repeat(range, Depth::digest, ahead)) {
      if (iteration.failure) return note_failure(iteration, range);
      const Sample& sample = iteration.sample;
      report_.iteration_seconds = std::min(report_.iteration_seconds, iteration.elapsed_seconds);
      if (!effort_.timed()) {
        note_answer(iteration);
        report_.facts.right_untimed = true;
        return;
      }
      if (cold) {
        // Its check is the slow kind, so only its kernels are a guide.
        guess = sample.compiled ? 0 : sample.wall_seconds;
        elapsed = {};
        busy_when_warm = launcher_.busy_seconds();
      }
      if (cold || sample.compiled) continue;

      guess = report_.iteration_seconds;
      if (whole && samples.empty()) launcher_.judge_estimate(sample.wall_seconds);
      samples.push_back(sample);
      seconds.push_back(sample.seconds(planned_.info().wall_clock, !bench_.timer.lie()));
      if (ahead > 0) continue;

      report_.timed_busy_share = (launcher_.busy_seconds() - busy_when_warm) / elapsed.seconds();
      if (whole) {
        note_answer(iteration);
        report_.result.details.update(runner_->measure_ceiling());
      } else {
        report_.parts = std::move(iteration.parts);
      }
      return note_samples(samples, range);
    }
  }
}

void Measurement::note_answer(const Iteration& of_whole_job) {
  report_.result.answer = planned_.definition->merge(of_whole_job.parts);
  report_.result.details = runner_->details();
}

void Measurement::note_failure(const Iteration& iteration, Range range) {
  const Failure& failure = iteration.failure.value();
  report_.facts.wrong = {failure.finding, iterations_passed() + 1};
  report_.wrong_values = failure.wrong_values();
  report_.result.memory_tested_bytes = runner_->facts().memory_bytes;
  if (range == runner_->all_units() && failure.pass.range.end == range.end) {
    report_.result.answer = planned_.definition->merge(iteration.parts);
  }
  listener_.so_far(report_);
  if (effort_.diagnose) diagnose(failure, range, *runner_, bench_.device, report_);
}

void Measurement::note_samples(const std::vector<Sample>& samples, Range range) {
  samples_.resize(samples.size());
  for (std::size_t at = 0; at < samples.size(); ++at) samples_[at] += samples[at];
  record_times(report_, samples_, planned_.info().wall_clock, bench_.timer);

  const JobFacts& job = runner_->facts();
  units_done_ += range.size();
  const double share = static_cast<double>(units_done_) / static_cast<double>(job.units);
  report_.result.work = share * job.work;
  report_.ceiling_work = share * job.ceiling_work;
  if (planned_.info().ceiling != Ceiling::memory) return;
  // As much as the cache holds may still be on its way to memory when the clock stops.
  const DeviceInfo& device = bench_.device.info();
  report_.facts.bytes_past_cache = report_.ceiling_work - static_cast<double>(device.cache_bytes);
  report_.facts.peak_bytes_per_second = device.peak_bytes_per_second;
}

// Idles for as long as it has worked. A supply's weakness may show at any pace, so that varies.
void Measurement::step_load(double elapsed_seconds) {
  constexpr std::array kStepSeconds = {0.02, 0.05, 0.1, 0.02, 0.05, 0.4};
  const double step = kStepSeconds.at(report_.load_steps % kStepSeconds.size());
  if (elapsed_seconds - loaded_since_ < step || elapsed_seconds + step > effort_.budget_seconds)
    return;
  std::this_thread::sleep_for(std::chrono::duration<double>(step));
  loaded_since_ = elapsed_seconds + step;
  ++report_.load_steps;
}

}  // namespace twinbench
