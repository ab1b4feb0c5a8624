#include "results/json/summary.hpp"

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "platform/errors.hpp"
#include "results/json/json.hpp"
#include "results/json/outline.hpp"
#include "results/model/case_views.hpp"

namespace twinbench {
namespace {

constexpr const char* kAnswerIndex = "answer number";
constexpr const char* kTelemetryIndex = "telemetry number";

// The file without its bulky values. An answer or a reading gives way to its index in `set_aside`.
std::string without_bulk(std::string_view text, std::vector<std::string_view>& set_aside) {
  std::string rest;
  const char* from = text.data();
  for (const auto& [kind, value] : find_bulky_values(text)) {
    rest.append(from, value.data());
    from = value.data() + value.size();
    if (kind == BulkyValue::Kind::answer) {
      rest.append("{\"")
          .append(kAnswerIndex)
          .append("\":" + std::to_string(set_aside.size()) + '}');
      set_aside.push_back(value);
    } else if (kind == BulkyValue::Kind::telemetry) {
      // The index becomes one of the case's details.
      rest.append("null,\"")
          .append(kTelemetryIndex)
          .append("\":" + std::to_string(set_aside.size()));
      set_aside.push_back(value);
    } else {
      rest += "[]";
    }
  }
  return rest.append(from, text.data() + text.size());
}

// Readings are half of a file's keys, and most differ in a few numbers alone. So those are cut
// out, and the rest is parsed only if it is not among the `known`.
Telemetry read_telemetry(std::string_view text, std::map<std::string, Telemetry>& known) {
  static constexpr std::array kMoving = {
      std::pair{"\"sm_clock_mhz\":", &Telemetry::sm_clock_mhz},
      std::pair{"\"temperature_c\":", &Telemetry::temperature_c},
      std::pair{"\"memory_temperature_c\":", &Telemetry::memory_temperature_c},
      std::pair{"\"power_w\":", &Telemetry::power_w}};
  // In an inner object, the same names would be other keys.
  if (text.find('{', 1) != std::string_view::npos) return Json::parse(text).get<Telemetry>();
  std::string steady(text);
  std::array<std::optional<double>, kMoving.size()> numbers;
  for (std::size_t at = 0; at < kMoving.size(); ++at) {
    const std::string_view key = kMoving[at].first;
    const std::size_t found = steady.rfind(key);  // of two, the parser takes the last
    if (found == std::string::npos) continue;
    const std::size_t begin = found + key.size();
    const std::size_t size = steady.find_first_of(",}", begin) - begin;
    const Json value = Json::parse(steady.substr(begin, size), nullptr, false);
    if (!value.is_number()) continue;
    numbers[at] = value.get<double>();
    steady.replace(begin, size, "null");
  }
  const auto [entry, is_new] = known.try_emplace(steady);
  if (is_new) entry->second = Json::parse(steady).get<Telemetry>();
  Telemetry reading = entry->second;
  for (std::size_t at = 0; at < kMoving.size(); ++at) {
    if (numbers[at]) reading.*kMoving[at].second = numbers[at];
  }
  return reading;
}

void drop_bulk(CaseResult& result) {
  result.samples = samples_of(result);
  result.seconds = std::vector<double>();
  // Only whether there are any is asked.
  result.throttled_samples.resize(std::min<std::size_t>(result.throttled_samples.size(), 1));
  result.throttled_samples.shrink_to_fit();
  std::erase_if(result.details.get_ref<Json::object_t&>(), [](const auto& detail) {
    return detail.second.is_structured() ||
           (detail.first != kStarvedKey && detail.first != kImplementationKey);
  });
  if (result.details.empty()) result.details = nullptr;
}

}  // namespace

RunResult SummaryReader::read(std::string_view text) try {
  // A crash can leave a hole of zeros anywhere, in the rows too.
  if (text.find('\0') != std::string_view::npos) throw InputError("it holds NUL bytes");
  std::vector<std::string_view> set_aside;
  RunResult run = parse_result(without_bulk(text, set_aside));
  run.context = nullptr;
  run.cases.shrink_to_fit();
  CaseTelemetry previous;
  std::map<std::string, Telemetry> known;
  for (CaseResult& result : run.cases) {
    if (const auto index = result.details.find(kTelemetryIndex); index != result.details.end()) {
      result.telemetry = read_telemetry(set_aside.at(index->get<std::size_t>()), known);
    }
    drop_bulk(result);
    result.telemetry.share_with(previous);
    previous = result.telemetry;
    const auto index = result.answer.find(kAnswerIndex);
    if (index == result.answer.end()) continue;
    result.shared_answer = shared_answer(set_aside.at(index->get<std::size_t>()));
    result.answer = nullptr;
  }
  return run;
} catch (const std::exception& error) {
  parse_result(text);  // names the fault by its place in the whole file
  throw InputError(std::string("is damaged: ") + error.what());
}

std::shared_ptr<const Json> SummaryReader::shared_answer(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = answers_.find(text); known != answers_.end()) return known->second;
  const auto answer = std::make_shared<const Json>(Json::parse(text));
  return answers_.emplace(text, answer).first->second;
}

}  // namespace twinbench
