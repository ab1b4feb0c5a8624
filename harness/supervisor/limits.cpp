#include "harness/supervisor/limits.hpp"

#include "results/statistics.hpp"

namespace twinbench {

void add_limit(CaseResult& result, Ceiling ceiling, double ceiling_work, RunResult& run) {
  if (ceiling == Ceiling::none || result.seconds.empty()) return;
  const char* key = ceiling == Ceiling::memory          ? "fill_bytes_per_second"
                    : ceiling == Ceiling::integer_issue ? "integer_ops_per_second"
                                                        : "read_and_copy_bytes_per_second";
  if (const auto own = result.details.find(key); own != result.details.end() && own->is_number()) {
    run.ceilings[key] = *own;
  }
  const auto measured = run.ceilings.find(key);
  if (measured == run.ceilings.end() || measured->second <= 0) return;
  result.limit = {.ceiling = key,
                  .share = ceiling_work / median(result.seconds) / measured->second,
                  .fits_in_cache = ceiling == Ceiling::memory &&
                                   ceiling_work <= static_cast<double>(run.device.cache_bytes)};
}

}  // namespace twinbench
