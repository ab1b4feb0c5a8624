#include "harness/check/replay/conviction.hpp"

#include <algorithm>

#include "harness/supervisor/context.hpp"
#include "results/text.hpp"

namespace twinbench::watch {

RunResult with_convictions(RunResult start, const Record& record) {
  start.mode = kReplayMode;
  start.verdict = RunVerdict::fail;
  start.finished = utc_now();
  for (const Finding& finding : record.answer.findings) {
    if (finding.kind != Kind::differs || finding.device != start.device.id) continue;
    const auto kernel =
        std::ranges::find(*record.answer.kernels, finding.kernel, &ReplayedKernel::name);
    const auto own = std::ranges::find(kernel->devices, finding.device, &KernelOnDevice::device);
    start.cases.push_back({.name = "replay/" + finding.kernel,
                           .workload = "replay",
                           .verdict = own->differing_repeats < own->judged_repeats
                                          ? CaseVerdict::unstable
                                          : CaseVerdict::wrong,
                           .unit = "launches/s",
                           .timer = "wall",
                           .iterations = own->judged_repeats,
                           .failed_iterations = own->differing_repeats,
                           .findings = {{.kind = FindingKind::mismatch,
                                         .message = finding.message,
                                         .cause = join(finding.evidence, " "),
                                         .next = finding.next,
                                         .reproduce = shell_command(start.command),
                                         .multiprocessors = finding.multiprocessors}}});
  }
  return start;
}

}  // namespace twinbench::watch
