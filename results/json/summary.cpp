#include "results/json/summary.hpp"

#include <algorithm>
#include <exception>
#include <vector>

#include "platform/errors.hpp"
#include "results/json/json.hpp"
#include "results/json/outline.hpp"
#include "results/model/case_views.hpp"

namespace twinbench {
namespace {

constexpr const char* kAnswerIndex = "answer number";

// The file without its bulky values. An answer gives way to its index in `answers`.
std::string without_bulk(std::string_view text, std::vector<std::string_view>& answers) {
  std::string rest;
  const char* from = text.data();
  for (const auto& [kind, value] : find_bulky_values(text)) {
    rest.append(from, value.data());
    from = value.data() + value.size();
    if (kind == BulkyValue::Kind::answer) {
      rest.append("{\"").append(kAnswerIndex).append("\":" + std::to_string(answers.size()) + '}');
      answers.push_back(value);
    } else {
      rest += "[]";
    }
  }
  return rest.append(from, text.data() + text.size());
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
  std::vector<std::string_view> answers;
  RunResult run = parse_result(without_bulk(text, answers));
  run.context = nullptr;
  run.cases.shrink_to_fit();
  CaseTelemetry previous;
  for (CaseResult& result : run.cases) {
    drop_bulk(result);
    result.telemetry.share_with(previous);
    previous = result.telemetry;
    const auto index = result.answer.find(kAnswerIndex);
    if (index == result.answer.end()) continue;
    result.shared_answer = shared_answer(answers.at(index->get<std::size_t>()));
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
