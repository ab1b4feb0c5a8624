#include "harness/worker/job_runner.hpp"

#include <random>

#include "platform/stopwatch.hpp"
#include "platform/system.hpp"

namespace twinbench {

std::uint32_t fresh_nonce() {
  static std::uint32_t nonce = std::random_device()();
  return nonce = next_nonce(nonce);
}

JobRunner::JobRunner(const Case& to_run, Bench& bench, Listener& listener, const Effort& effort)
    : case_(to_run), bench_(bench), launcher_(bench.device, listener, effort) {}

void JobRunner::bind() {
  job_ = case_.bind(bench_.device, launcher_);
  facts_ = job_->facts();
  if (facts_.units == 0 || facts_.work <= 0) throw Skip("the input holds no work for the device");
}

Iteration JobRunner::iterate(Range range, Depth depth) {
  const bool estimating = std::exchange(cold_, false) && range == all_units();
  const auto share_of = [&](Range part) {
    return static_cast<double>(part.size()) / static_cast<double>(range.size());
  };
  const Stopwatch elapsed;
  Iteration iteration;
  for (Range left = range; !left.empty() && !iteration.failure;) {
    const Pass pass{left.first(facts_.batch_units - left.begin % facts_.batch_units),
                    fresh_nonce()};
    const Stopwatch of_pass;
    job_->prepare(pass);
    if (estimating) launcher_.watch_time_limit(share_of(pass.range));
    const Sample sample = timed_run(pass);
    launcher_.watch_time_limit(std::nullopt);
    iteration.sample += sample;

    Audit audit(pass.nonce);
    iteration.parts.push_back(job_->check(pass, depth, audit));
    if (auto finding = audit.finding()) iteration.failure = {pass, std::move(*finding)};
    left.begin = pass.range.end;
    // The first batch pays for compiling and for touching new memory.
    if (estimating && iteration.parts.size() == 2 && !iteration.failure && !sample.compiled) {
      launcher_.judge_estimate(of_pass.seconds() / share_of(pass.range));
    }
  }
  if (!iteration.failure && iteration.sample.launches == 0) {
    throw Skip("the input holds no work for the device");
  }
  iteration.elapsed_seconds = elapsed.seconds();
  return iteration;
}

Sample JobRunner::timed_run(const Pass& pass) {
  launcher_.take_totals();
  const auto starved = [this] {
    return bench_.device.info().type == DeviceType::cpu ? platform::seconds_waited_for_cores() : 0;
  };
  const double starved_before = starved();
  const double cpu_before = platform::process_cpu_seconds();
  const Stopwatch wall;
  job_->run(pass);
  Sample sample = launcher_.take_totals();
  sample.wall_seconds = wall.seconds();
  sample.cpu_seconds = platform::process_cpu_seconds() - cpu_before;
  sample.starved_seconds = std::max(0.0, starved() - starved_before);
  sample.throttled = !bench_.sensors.throttle_reasons().empty();
  return sample;
}

std::optional<Finding> JobRunner::check_again(const Pass& pass) {
  Audit audit(pass.nonce);
  job_->check(pass, Depth::every_element, audit);
  return audit.finding();
}

}  // namespace twinbench
