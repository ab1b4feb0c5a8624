#include "harness/supervisor/device_session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <chrono>
#include <thread>
#include <utility>

#include "harness/protocol_json.hpp"
#include "harness/soak/totals.hpp"
#include "harness/supervisor/context.hpp"
#include "harness/supervisor/resuming.hpp"
#include "harness/supervisor/schedule.hpp"
#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/quantities.hpp"
#include "platform/system.hpp"
#include "results/compare/halts.hpp"
#include "results/judge/advice.hpp"
#include "results/judge/verdict.hpp"

namespace twinbench {
namespace {

constexpr int kHangsToGiveUp = 2;
constexpr double kSecondsWorthAnnouncing = 3;

// Ends the wait for a worker whose card must be stopped.
struct Overheated {
  std::string reason;
};

// A driver's compiler fails or dies when it cannot write its files.
void rule_out_full_disk(const CaseReport& report, const RunOptions& options) {
  if (report.facts.wrong || report.facts.troubles.empty()) return;
  const FindingKind kind = report.facts.troubles.back().kind;
  if (kind != FindingKind::build && kind != FindingKind::crash) return;
  const std::filesystem::path scratch = options.selection.scratch;
  for (const std::filesystem::path& folder :
       {scratch, platform::cache_folder().value_or(scratch)}) {
    if (!platform::is_full(folder)) continue;
    throw EnvironmentError(
        fmt::format("{} did not run, and there is no room in {} for the driver's compiler",
                    report.result.name, folder.string()));
  }
}

// Drivers fail or die in any call when they get no memory or no thread.
void rule_out_limits(CaseFacts& facts) {
  if (facts.wrong || facts.troubles.empty()) return;
  const Trouble trouble = facts.troubles.back();
  using enum FindingKind;
  constexpr std::array kOfWant = {crash, build, allocation, api_error, internal};
  if (std::ranges::count(kOfWant, trouble.kind) == 0) return;
  if (const auto limit = platform::tight_limit()) {
    facts.excuse = {SkipCause::hindered, fmt::format("{}, and {}", *limit, trouble.text)};
    facts.troubles.clear();
  }
}

// A processor's memory is the host's: under a limit, it is short with nobody else holding it.
void rule_out_limits(Excuse& excuse) {
  if (excuse.cause != SkipCause::busy) return;
  if (const auto limit = platform::tight_limit()) {
    excuse = {SkipCause::hindered, fmt::format("{}, and the case {}", *limit,
                                               boost::erase_first_copy(excuse.reason, "busy: "))};
  }
}

void put_case(RunResult& run, CaseResult result) {
  const auto earlier = std::ranges::find(run.cases, result.name, &CaseResult::name);
  (earlier == run.cases.end() ? run.cases.emplace_back() : *earlier) = std::move(result);
}

}  // namespace

DeviceSession::DeviceSession(const RunOptions& options, ChosenDevice chosen, StoredResult start,
                             Console& console, InputLedger& inputs)
    : options_(options),
      chosen_(std::move(chosen)),
      console_(console),
      inputs_(inputs),
      result_(std::move(start.result)),
      path_(std::move(start.path)) {
  if (result_.finished) return;
  if (result_.bookmark) {
    take_up(result_);
    coverage_.go_on_from(result_.coverage.value_or(Coverage()), result_.bookmark->soak_s);
  } else {
    result_.bookmark = own_bookmark();
  }
  result_.device = chosen_.device.record;
  if (!result_.pairs) result_.pairs.emplace();
  result_.coverage = coverage_.coverage();
  if (const auto& trouble = chosen_.device.sensor_trouble)
    note_once(FindingKind::sensors, *trouble);
  save();
}

const CaseResult* DeviceSession::recorded(const std::string& name) const {
  const auto found = std::ranges::find(result_.cases, name, &CaseResult::name);
  return found == result_.cases.end() ? nullptr : &*found;
}

CaseReport* DeviceSession::report_of(const std::string& name) {
  const auto found = reports_.find(name);
  return found == reports_.end() ? nullptr : &found->second;
}

CaseOrder DeviceSession::order_for(const PlannedCase& planned) const {
  return {chosen_.device.address, options_.selection, planned.info().name, options_.effort};
}

void DeviceSession::request(const PlannedCase& planned, const CaseOrder& order, CaseReport& report,
                            bool will_be_recorded) {
  inputs_.require_unchanged(planned);
  begin_observing();
  try {
    if (const auto reason = why_stopped(result_)) throw Overheated{*reason};
    if (!worker_) {
      auto environment = chosen_.device.environment;
      if (!caches_allowed_) environment.merge(environment_without_caches());
      worker_ = std::make_unique<WorkerHandle>(environment, options_.patience_seconds());
    }
    const auto on_event = [&](auto& event, auto& body) {
      hear(event, body, report, will_be_recorded);
    };
    worker_->request({{"measure", order}}, on_event, [this] { return is_shared(); }).get_to(report);
  } catch (const Overheated& heat) {
    worker_.reset();
    note_once(FindingKind::overheated, heat.reason);
    chosen_.excuse = heat.reason;
    report.facts.excuse = {SkipCause::excused, heat.reason};
  } catch (const WorkerTaken& taken) {
    report.worker_sound = false;
    report.facts.excuse = {SkipCause::hindered, taken.what()};
  } catch (const WorkerLost& lost) {
    report.worker_sound = false;
    report.facts.troubles.push_back({lost.kind(), lost.what()});
    if (lost.kind() == FindingKind::hang && !order.has_company() && ++hangs_ == kHangsToGiveUp) {
      chosen_.excuse = "the device was given up after two hangs";
    }
  } catch (...) {
    worker_.reset();
    judge_case(report.result, report.facts);
    throw;
  }
  observe(planned, order, report);
  if (!report.worker_sound) worker_.reset();
  rule_out_limits(report.facts);
  const bool optional = !planned.info().below.empty() || planned.info().measures != Ceiling::none;
  if (report.facts.excuse && device().type == "cpu" && !optional)
    rule_out_limits(*report.facts.excuse);
  judge_case(report.result, report.facts);
  const CaseResult& result = report.result;
  if (!hindrance_ && result.verdict == CaseVerdict::skipped &&
      result.skip_cause == SkipCause::hindered) {
    hindrance_ = fmt::format("{} did not run on {}: {}", order.name, device().id, result.reason);
    console_.say("twinbench: " + *hindrance_);
  }
  inputs_.note(planned, order, report);
  if (!report.worker_sound) rule_out_full_disk(report, options_);
}

bool DeviceSession::is_shared() {
  const auto reading = sensors_ ? sensors_->read() : std::nullopt;
  if (!reading || reading->processes.value_or(0) <= 1) return false;  // one is the worker
  console_.say(device().id + ": the card is slow to answer, and shared with other programs");
  return true;
}

void DeviceSession::begin_observing() {
  if (chosen_.device.has_sensors && !sensors_) {
    const auto first = sensors_.emplace(device(), options_.timeout_seconds).read();
    if (first && !sensor_log_) sensor_log_.emplace(*first);
  }
  if (!since_observed_) since_observed_.emplace();
}

void DeviceSession::observe(const PlannedCase& planned, const CaseOrder& order,
                            CaseReport& report) {
  std::vector<SensorReading> readings;
  if (sensors_) {
    const auto last = sensors_->read();
    readings = sensors_->take_readings();
    const bool crashed =
        std::ranges::count(report.facts.troubles, FindingKind::crash, &Trouble::kind) > 0;
    if (last && sensor_log_) {
      sensor_log_->annotate(report, readings, *last,
                            worker_ && report.facts.device_opened && !crashed &&
                                (!order.has_company() || order.keeps_peers));
      result_.telemetry = sensor_log_->of_run();
    }
    if (const auto trouble = sensors_->trouble()) note_once(FindingKind::sensors, *trouble);
  }
  const double seconds = std::exchange(since_observed_.value(), {}).seconds();
  if (planned.info().measures != Ceiling::none || order.has_company()) return;
  coverage_.add_work(report, !order.effort.stepped);
  report.done = {};  // the report of a shared job is used again
  if (!order.effort.stepped) coverage_.add_time(seconds, readings);
  result_.coverage = coverage_.coverage();
}

void DeviceSession::observe_as_peer(bool is_held) {
  const auto last = sensors_ ? sensors_->read() : std::nullopt;
  if (!last || !sensor_log_) return;
  CaseReport nothing;
  sensor_log_->annotate(nothing, sensors_->take_readings(), *last, is_held);
  result_.telemetry = sensor_log_->of_run();
  if (const auto heat = sensors_->overheating()) {
    note_once(FindingKind::overheated, *heat);
    chosen_.excuse = heat;
  }
}

void DeviceSession::note_once(FindingKind kind, const std::string& message) {
  if (std::ranges::count(result_.findings, kind, &Finding::kind) > 0) return;
  result_.findings.push_back(advised(kind, message));
  console_.say(fmt::format("{}: {}", device().id, message));
}

void DeviceSession::measure(const PlannedCase& planned, const CaseOrder& order,
                            CaseReport& report) {
  try {
    request(planned, order, report, true);
  } catch (...) {
    if (report.facts.wrong) record(report.result, order);
    throw;
  }
  if (CaseReport& kept = reports_[order.name]; kept.result.verdict != CaseVerdict::pass) {
    rule_out_caches(planned, order, report);
    kept = report;
  }
  suspicion_.reset();
}

// Its diagnosis takes time, and may be what brings the host down.
void DeviceSession::save_wrong_answer(CaseReport report) {
  const CaseResult* earlier = recorded(report.result.name);
  if (suspicion_ || (earlier != nullptr && is_failure(earlier->verdict))) return;
  judge_case(report.result, report.facts);
  if (options_.soak_seconds) {
    add_round(suspicion_.emplace(earlier != nullptr ? *earlier : CaseResult()), report,
              result_.bookmark->soak_s);
  } else {
    suspicion_ = std::move(report.result);
  }
  save();
}

// Once is enough: after that the caches are off, or the device has failed on its own account.
void DeviceSession::rule_out_caches(const PlannedCase& planned, const CaseOrder& order,
                                    CaseReport& report) {
  if (!may_be_bad_code(report, device()) || std::exchange(caches_tried_, true)) return;
  try {
    const CaseOrder again = report.facts.wrong ? narrowed(order, report.facts.wrong->seen) : order;
    if (!fails_only_when_cached(*this, planned, again)) return use_caches(true);
    use_caches(false);
    CaseReport afresh{planned.blank_result()};
    request(planned, order, afresh);
    forget_programs(chosen_.device.address.backend, device().name);
    result_.findings.push_back(
        advised(FindingKind::cache,
                fmt::format("{} kept failing with cached kernels, and passed with fresh ones: {}",
                            order.name, report.result.findings.front().message)));
    report = std::move(afresh);
  } catch (...) {
    record(report.result, order);
    throw;
  }
}

void DeviceSession::use_caches(bool allowed) {
  caches_allowed_ = allowed;
  worker_.reset();
}

CaseReport DeviceSession::run_case(const PlannedCase& planned, const CaseOrder& order,
                                   const std::optional<std::string>& objection) {
  if (objection || given_up()) {
    console_.skip_case();
    return {objection ? planned.skipped(*objection)
                      : planned.skipped(*chosen_.excuse, SkipCause::excused)};
  }
  CaseReport report{planned.blank_result()};
  console_.begin_case(device().id, order.name);
  result_.bookmark->running = order.name;
  save();
  order.peers.empty() ? measure(planned, order, report) : request(planned, order, report);
  console_.end_case(device().id);
  return report;
}

void DeviceSession::rest(double seconds) {
  for (const Stopwatch rested; rested.seconds() < seconds; keep_up()) {
    if (run_is_stopping()) throw RunStopped();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  if (sensors_) sensors_->take_readings();
  if (since_observed_) since_observed_.emplace();
}

void DeviceSession::hear(const std::string& event, const Json& body, CaseReport& report,
                         bool will_be_recorded) {
  if (event == "so-far") body.get_to(report);
  if (event == "so-far" && report.facts.wrong && will_be_recorded) save_wrong_answer(report);
  if (event == "ask-sensors") {
    worker_->reply((sensors_ ? sensors_->read() : std::nullopt).value_or(SensorReading()));
  }
  if (event == "background") {
    const CaseReport behind = body;
    coverage_.add_work(behind);
    if (on_background_) on_background_(behind);
  }
  if (const auto heat = sensors_ ? sensors_->overheating() : std::nullopt) throw Overheated{*heat};
  if (event == "expect") console_.expect_seconds_left(device().id, body);
  if (event == "estimate") {
    const double seconds = body;
    console_.expect_seconds_left(device().id, 2 * seconds);
    if (seconds >= kSecondsWorthAnnouncing) {
      console_.say(fmt::format("{}: {} will take about {} an iteration, and runs at least twice",
                               device().id, report.result.name, format_seconds(seconds)));
    }
  }
  keep_up();
}

// With the screen, and with the file, whose silence would say that the run was cut off.
void DeviceSession::keep_up() {
  if (const auto now = sensors_ ? sensors_->latest() : std::nullopt) {
    if (result_.bookmark) result_.bookmark->power_w = now->power_w;
    change_line([&](SoakLine& line) {
      line.temperature_c = now->temperature_c;
      line.power_w = now->power_w;
    });
  }
  console_.tick();
  if (result_.bookmark && since_saved_.seconds() >= kSecondsBetweenBookmarks) save();
}

void DeviceSession::record(CaseResult result, const CaseOrder& order) {
  for (Finding& finding : result.findings) {
    if (!finding.reproduce.empty()) continue;
    // What can be repeated exactly needs no soak.
    RunOptions brief = options_;
    brief.soak_seconds.reset();
    brief.selection.quick = true;
    finding.reproduce = reproduce_command(finding.options.empty() ? options_ : brief,
                                          narrowed(order, finding), device(), result.workload);
  }
  if (result.timer == "host") result_.timer = "host";
  const double share = static_cast<double>(result.memory_tested_bytes) /
                       static_cast<double>(std::max<std::uint64_t>(1, device().memory_bytes));
  if (!result.details.contains(kMayHaveSpilledKey))
    result_.memory_tested_share = std::max(result_.memory_tested_share, share);

  const CaseResult* earlier = recorded(result.name);
  const bool has_failed = is_failure(result.verdict);
  const bool is_news = has_failed && (earlier == nullptr || !is_failure(earlier->verdict));
  if (suspicion_ && suspicion_->name == result.name) suspicion_.reset();
  if (is_news && options_.soak_seconds) {
    console_.say(fmt::format("{}  {}: {} in {}{}", utc_now(), device().id,
                             to_string(result.verdict), result.name,
                             result.findings.empty() ? "" : ": " + result.findings[0].message));
  }
  put_case(result_, std::move(result));
  if (has_failed) save();
}

void DeviceSession::save() {
  if (result_.bookmark) result_.bookmark->written = utc_now();
  std::optional<RunResult> with_suspicion;
  if (suspicion_) put_case(with_suspicion.emplace(result_), *suspicion_);
  platform::replace_file(path_, serialize(with_suspicion ? *with_suspicion : result_));
  since_saved_ = {};
}

void DeviceSession::discard() const {
  std::error_code stays;
  std::filesystem::remove(path_, stays);
}

void DeviceSession::release_worker() {
  sensors_.reset();
  since_observed_.reset();
  dismiss_worker();
}

void DeviceSession::dismiss_worker() {
  if (!worker_) return;
  try {
    options_.answer_only ? worker_->abandon() : worker_->dismiss();
    worker_.reset();
  } catch (const WorkerLost& lost) {
    worker_.reset();
    result_.findings.push_back(advised(
        FindingKind::teardown, fmt::format("while it released the device, {}", lost.what())));
    save();
  }
}

void DeviceSession::finish() {
  result_.verdict = verdict_of_cases(result_);
  if (result_.verdict == RunVerdict::fail) {
    forget_programs(chosen_.device.address.backend, device().name);
  } else if (hindrance_) {
    result_.verdict = RunVerdict::incomplete;
  }
  result_.finished = utc_now();
  result_.bookmark.reset();
  save();
  release_worker();
}

}  // namespace twinbench
