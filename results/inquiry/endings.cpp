// How runs end, and how long their kernels take.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "platform/quantities.hpp"
#include "results/inquiry/steps.hpp"
#include "results/text.hpp"

namespace twinbench::watch {
namespace {

constexpr double kUsualWatchdogSeconds = 2;

// The watcher itself, or its filling, could be the cause.
bool ends_so_unwatched(Inquiry& inquiry, const Bench& bench, Ending ending, std::size_t tries) {
  for (std::size_t nth = 0; nth < tries; ++nth) {
    const Run* bare = inquiry.run(bench, {Depth::bare}, nth);
    if (bare == nullptr) return false;
    if (bare->ending == ending || (ending == Ending::stalled && bare->ending == Ending::working))
      return true;
  }
  return false;
}

std::string progress_of(const Run& run) {
  return fmt::format("By then it had launched {} and read back {}.",
                     count_of(run.launches, "kernel"), count_of(run.results, "result"));
}

Finding hang_of(const Run& run) {
  Finding finding{
      Kind::hung,
      "",
      run.device,
      "it waits for ever, with nothing at work on the device",
      {fmt::format("It was ended after {}, watched and unwatched.", format_seconds(run.seconds)),
       progress_of(run)},
      "Run it under a debugger, interrupt it, and see what each thread waits for."};
  if (run.awaits_host) {
    finding.message =
        "it waits for the device, which waits for a user event that the program has not set";
    finding.next = "Set the user event before waiting for the commands behind it.";
  } else if (!run.unfinished_kernel.empty()) {
    finding.kernel = run.unfinished_kernel;
    finding.message = fmt::format("it waits for {}, which does not end within the time limit",
                                  kernel_words(finding.kernel));
    finding.next =
        "Look for a loop that never ends, or a barrier that some items skip. If the kernel is only "
        "slow, raise --timeout.";
  }
  return finding;
}

// A long queue of launches is as silent as one that never ends. A run that waits for each tells
// them apart, and knows the kernel.
const Run* stalled_in_one_launch(Inquiry& inquiry, const Bench& bench, const Run& run) {
  if (run.queued <= 1) return &run;
  const Run* deep = inquiry.run_anyway(bench, kDeepRun);
  return deep != nullptr && deep->ending == Ending::stalled && deep->queued <= 1 ? deep : nullptr;
}

// A kernel may bring the process down while the host is elsewhere. A run that waits for each launch
// tells.
Finding crash_of(Inquiry& inquiry, const Bench& bench, const Run& run) {
  const Run* deep = run.queued > 0 ? inquiry.run(bench, kDeepRun) : nullptr;
  const Run& seen = deep != nullptr && deep->ending == Ending::crashed ? *deep : run;
  Finding finding{Kind::crashed,
                  "",
                  bench.id,
                  "the program " + run.ending_text,
                  {"It does so unwatched too.", progress_of(run)},
                  "Run it under a debugger, or build it with AddressSanitizer, to find the line on "
                  "the host."};
  if (!seen.ended_in_driver) return finding;
  finding.kernel = seen.unfinished_kernel;
  finding.message += " inside the driver";
  if (!finding.kernel.empty()) finding.message += ", in " + kernel_words(finding.kernel);
  finding.accuses_code = false;
  finding.next =
      "Try another driver, or another version of this one. If it crashes there too, check the "
      "pointers and sizes that it gives to the driver.";
  return finding;
}

// The first run of all met none of the program's own files.
bool ends_well_only_once(Inquiry& inquiry) {
  const Run& first = inquiry.runs.front();
  if (first.ending != Ending::clean) return false;
  inquiry.run(inquiry.benches.front(), first.setup, 1);
  return std::ranges::count(inquiry.runs, Ending::clean, &Run::ending) == 1;
}

}  // namespace

bool doubt_its_conditions(Inquiry& inquiry, const Bench& bench, const Run& run) {
  if (run.ending != Ending::failed && run.ending != Ending::crashed) return false;
  const auto doubt = [&](const std::string& why, const char* next) {
    inquiry.answer.doubts.push_back(
        {bench.id, fmt::format("the program {}, {}", run.ending_text, why), next});
    return true;
  };
  constexpr const char* kClearUp =
      "It may refuse to overwrite its output. Let each run remove that first, as in "
      "`sh -c 'rm -f OUTPUT; exec PROGRAM'`.";
  if (ends_well_only_once(inquiry)) return doubt("though its first run ended well", kClearUp);
  const Run* probe = inquiry.brief.has_input
                         ? nullptr
                         : inquiry.run(bench, {.depth = Depth::bare, .probes_input = true});
  if (probe != nullptr && probe->read_input)
    return doubt("and it reads its standard input, which was empty",
                 "Give it one with --stdin FILE.");
  // The C library's own aborts are for memory that the program has spoiled.
  const bool chose_to =
      run.aborted &&
      std::ranges::none_of(
          std::array{"free()", "malloc", "realloc()", "munmap_chunk", "corrupt", "detected ***"},
          [&](const char* words) { return run.output.find(words) != std::string::npos; });
  return chose_to && inquiry.brief.names_a_file &&
         doubt("and its command names a file that exists", kClearUp);
}

void judge_endings(Inquiry& inquiry, const Bench& bench) {
  const std::vector<const Run*> runs = inquiry.runs_on(bench);
  const Run& run = **std::ranges::max_element(runs, {}, &Run::ending);
  const auto doubt = [&](const std::string& message, const std::string& next) {
    inquiry.answer.doubts.push_back({bench.id, message, next});
  };
  if (std::ranges::any_of(
          runs, [](const Run* one) { return one->gaps.contains(Gap::unwatched_process); }))
    inquiry.answer.doubts.push_back(doubt_of_unwatched_process(bench.id));
  if (doubt_its_conditions(inquiry, bench, run)) return;
  const Run* stalled =
      run.ending == Ending::stalled ? stalled_in_one_launch(inquiry, bench, run) : nullptr;
  if (run.gaps.contains(Gap::no_cupti)) {
    doubt(
        "watching a CUDA program takes NVIDIA's CUPTI library, which was not found or is in use by "
        "another tool",
        "Install the CUDA toolkit's cuda-cupti package, or run `pip install nvidia-cuda-cupti`, "
        "and add the folder of libcupti.so to LD_LIBRARY_PATH.");
  } else if (!run.opened_device || (run.ending == Ending::clean && !run.used_device())) {
    doubt(fmt::format("the program never used {}{}", bench.id,
                      run.ending == Ending::clean ? "" : ", and " + run.ending_text),
          "Check that the command runs kernels by itself, that it does not clear its environment "
          "or pick a device by name, and that `clinfo` lists an OpenCL device.");
  } else if (run.ending == Ending::working ||
             (run.ending == Ending::stalled && stalled == nullptr)) {
    doubt(fmt::format("the program was still at work after {}", format_seconds(run.seconds)),
          "Raise --timeout, or give it a smaller input.");
  } else if (run.ending == Ending::failed || run.ending == Ending::killed) {
    doubt("the program " + run.ending_text,
          "Its own output may say why. Give it an input with which it ends with status 0.");
  } else if (run.ending == Ending::clean) {
    return;
  } else if (!ends_so_unwatched(inquiry, bench, run.ending,
                                run.ending == Ending::crashed ? runs.size() : 1)) {
    doubt(fmt::format("the program {} while it was watched, but not by itself", run.ending_text),
          "It may fail only now and then, or rely on fresh memory holding zeros. Try more --runs, "
          "and run its host code under AddressSanitizer.");
  } else if (!inquiry.add(stalled != nullptr ? hang_of(*stalled) : crash_of(inquiry, bench, run))) {
    doubt("the program " + run.ending_text, "Nothing is clean that does not run to its end.");
  }
}

void judge_kernel_times(Inquiry& inquiry, const Bench& bench) {
  const double limit = inquiry.brief.watchdog_seconds.value_or(bench.watchdog_seconds);
  const double noted = limit > 0 ? limit : kUsualWatchdogSeconds;
  // The least of the runs' figures: a first run may still compile, and any may be disturbed.
  const auto long_kernels = [&] {
    std::map<std::string, double> times;
    for (const Run* run : inquiry.runs_on(bench)) {
      for (const KernelUse& kernel : run->kernels) {
        if (kernel.longest_seconds <= 0) continue;
        double& least = times.emplace(kernel.name, kernel.longest_seconds).first->second;
        least = std::min(least, kernel.longest_seconds);
      }
    }
    std::erase_if(times, [&](const auto& entry) { return entry.second <= noted; });
    return times;
  };
  if (limit > 0 && inquiry.runs_on(bench).size() == 1 && !long_kernels().empty())
    inquiry.run(bench, {}, 1);
  for (const auto& [kernel, seconds] : long_kernels()) {
    const std::string slices =
        fmt::format("{} slices of about {}", std::ceil(2 * seconds / noted),
                    format_seconds(seconds / std::ceil(2 * seconds / noted)));
    const std::string takes =
        fmt::format("one launch of {} takes {}", kernel_words(kernel), format_seconds(seconds));
    if (limit > 0) {
      inquiry.add({Kind::long_kernel,
                   kernel,
                   bench.id,
                   fmt::format("{}, and the watchdog allows {}", takes, format_seconds(limit)),
                   {"That is its time on the device, without compiling and queueing, in the "
                    "quickest of the runs."},
                   fmt::format("Launch its range in {}, and wait for each.", slices)});
    } else {
      inquiry.answer.notes.push_back(fmt::format(
          "On {}, {}. A card that drives a display may stop it after 2 s; {} would fit.", bench.id,
          takes, slices));
    }
  }
}

}  // namespace twinbench::watch
