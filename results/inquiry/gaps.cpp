// What a conclusion does not cover.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "platform/add_once.hpp"
#include "results/inquiry/steps.hpp"
#include "results/text.hpp"

namespace twinbench::watch {

std::string gap_sentence(Gap gap) {
  switch (gap) {
    case Gap::images:
      return "Some images or textures were passed through unwatched.";
    case Gap::shared_virtual_memory:
      return "What the host does in fine-grained or indirectly used shared virtual memory was not "
             "watched.";
    case Gap::graphs:
      return "Launches inside graphs were not timed or inspected one by one, nor examined for "
             "their order.";
    case Gap::host_memory:
      return "Managed memory and host memory that kernels use have no guard zones, and "
             "are compared only where the program waits for the device.";
    case Gap::mapped_memory:
      return "A module's variables, or copies in three dimensions, in batches or between cards, "
             "were passed through unwatched.";
    case Gap::unguarded:
      return "Some buffers have no guard zones, such as those in the program's own memory, a pool "
             "or a context of several devices.";
    case Gap::untyped:
      return "Some buffers' types are unknown: they were compared byte by byte, and not searched "
             "for NaN.";
    case Gap::untimed:
      return "Some launches could not be timed.";
    case Gap::unwaited:
      return "While a user event was open or a callback ran, some uses of memory, reads and guard "
             "zones could not be looked at.";
    case Gap::native_kernels:
      return "Native kernels were passed through unwatched.";
    case Gap::many_steps:
      return "Late launches and very large buffers were not inspected one by one.";
    case Gap::no_cupti:
      return "CUDA calls were not watched, for want of CUPTI.";
    case Gap::unsettled:
      return "Some commands in no order share an allocation, and whether they meet in it could not "
             "be settled.";
    case Gap::untripped:
      return "Some of the host's memory was not watched for a use before its wait: there were too "
             "many transfers under way, or too much work beside them.";
    case Gap::shared_memory:
      return "What other processes write to memory that it shares with them was not watched.";
    case Gap::unwatched_process:
      return "Some of the program's processes ran unwatched.";
  }
  return {};
}

Doubt doubt_of_unwatched_process(const std::string& device) {
  return {device, "the watcher could not be loaded into one of the program's processes",
          "It may be a 32-bit one, or have been given an environment of its own. Name the 64-bit "
          "program that launches the kernels, without what starts it."};
}

namespace {

void list_sanitizer_gaps(Inquiry& inquiry, const Bench& bench) {
  const std::string lead = "Races that repeat exactly, and stray reads, were not examined";
  std::vector<std::string> tried;
  for (const Run& run : inquiry.runs) {
    const auto own = std::ranges::find(inquiry.benches, run.device, &Bench::id);
    if (run.sanitizer.empty() || own == inquiry.benches.end() || own->backend != bench.backend ||
        std::ranges::count(tried, run.sanitizer) > 0)
      continue;
    tried.push_back(run.sanitizer);  // its later runs only explain
    if (run.ending != Ending::clean || !run.opened_device) {
      const auto refusal = std::ranges::find(run.incidents, IncidentKind::refused, &Incident::kind);
      add_once(inquiry.answer.not_examined,
               fmt::format("{} in full: under {} the program {}{}.", lead, run.sanitizer,
                           run.ending == Ending::clean ? "reached no device" : how_it_ended(run),
                           refusal == run.incidents.end() ? "" : ", since " + refusal->detail));
    }
  }
  const bool cuda = bench.backend == "cuda";
  if (tried.empty()) {
    add_once(inquiry.answer.not_examined,
             fmt::format("{}: {} did not run.", lead, cuda ? "compute-sanitizer" : "Oclgrind"));
  } else if (cuda) {
    add_once(inquiry.answer.not_examined,
             std::string("Races in global memory that repeat exactly were not examined: "
                         "compute-sanitizer sees those in shared memory."));
  }
}

}  // namespace

void list_what_was_not_examined(Inquiry& inquiry) {
  Answer& answer = inquiry.answer;
  std::vector<std::string> imposed;
  for (const Run& run : inquiry.runs) {
    if (!run.is_compared() && run.setup.depth != Depth::order) continue;
    for (const Gap gap : run.gaps) add_once(answer.not_examined, gap_sentence(gap));
  }
  for (const Bench& bench : inquiry.benches) {
    std::set<std::uint8_t> fillings;
    for (const Run* run : inquiry.runs_on(bench)) {
      fillings.insert(run->setup.filling);
      if (run->results > kMostSteps) {
        add_once(
            answer.not_examined,
            fmt::format("Results after the first {} were compared only by a digest of them all, "
                        "and not at all if earlier ones differ by rounding.",
                        format_count(kMostSteps)));
      }
      if (run->overridden) add_once(imposed, bench.id);
    }
    if (fillings.size() == 1) {
      add_once(answer.not_examined,
               std::string("Uninitialised memory was not examined: that takes --runs 2."));
    }
    list_sanitizer_gaps(inquiry, bench);
    if (!inquiry.is_local(bench) && std::ranges::none_of(inquiry.runs, [&](const Run& run) {
          return run.device == bench.id && run.setup.depth == Depth::bare && run.sanitizer.empty();
        }))
      answer.not_examined.push_back(
          fmt::format("The program did not run unwatched on {}.", bench.id));
  }
  if (!imposed.empty()) {
    answer.notes.push_back(
        fmt::format("The program's own choice of device was overridden, and it was given {}.",
                    list_of(imposed, 8)));
  }
  if (inquiry.benches.size() == 1) {
    answer.notes.emplace_back(
        "There was no other device to compare with, so an answer that is wrong in the same way "
        "each "
        "time would not show.");
  }
}

}  // namespace twinbench::watch
