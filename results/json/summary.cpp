#include "results/json/summary.hpp"

#include <algorithm>
#include <vector>

#include "results/json/json.hpp"
#include "results/model/case_views.hpp"

namespace twinbench {
namespace {

// Answers are most of a file's values, and most files of a fleet have the same.
Treatment without_bulk(std::size_t depth, std::string_view key) {
  constexpr std::size_t kInCase = 4;  // the file, "twinbench", "cases" and the case
  if (depth == kInCase && key == "answer") return Treatment::kept_as_text;
  const bool needless = depth == 1 ? key != "twinbench" : depth == kInCase && key == "cpu_seconds";
  return needless ? Treatment::dropped : Treatment::parsed;
}

void drop_bulk(CaseResult& result) {
  result.samples = samples_of(result);
  result.seconds = std::vector<double>();
  // Only whether there are any is asked.
  result.throttled_samples.resize(std::min<std::size_t>(result.throttled_samples.size(), 1));
  result.throttled_samples.shrink_to_fit();
  std::erase_if(result.details.get_ref<Json::object_t&>(), [](const auto& detail) {
    return detail.second.is_structured() ||
           (detail.first != kStarvedKey && detail.first != kImplementationKey &&
            detail.first != kMayHaveSpilledKey);
  });
  if (result.details.empty()) result.details = nullptr;
}

}  // namespace

RunResult SummaryReader::read(std::string_view text) {
  RunResult run = parse_result(text, without_bulk);
  run.context = nullptr;
  run.cases.shrink_to_fit();
  CaseTelemetry previous;
  for (CaseResult& result : run.cases) {
    drop_bulk(result);
    result.telemetry.share_with(previous);
    previous = result.telemetry;
    if (!result.answer.is_binary()) continue;
    const Json::binary_t& bytes = result.answer.get_binary();
    try {
      result.shared_answer =
          shared_answer({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    } catch (const InputError&) {
      parse_result(text);  // names the fault by its line in the whole file
      throw;
    }
    result.answer = nullptr;
  }
  return run;
}

std::shared_ptr<const Json> SummaryReader::shared_answer(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  if (const auto known = answers_.find(text); known != answers_.end()) return known->second;
  return answers_.emplace(text, std::make_shared<const Json>(parse_json(text))).first->second;
}

}  // namespace twinbench
