#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include "results/model/result.hpp"

// Reads result files into what the judge and the outputs need of them, so that thousands fit in
// memory. A summary has no context, and of the details only those that result.hpp names; a case has
// `samples` in place of its times, and shares its answer with all that gave the same. It cannot be
// written back.
namespace twinbench {

class SummaryReader {
 public:
  // Throws as parse_result does. Several threads may call it at once.
  RunResult read(std::string_view text);

 private:
  std::shared_ptr<const Json> shared_answer(std::string_view text);

  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Json>, std::less<>> answers_;  // by their text
};

}  // namespace twinbench
