// Findings that a single run shows: refused calls, written guard zones, threads in each other's
// way.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "results/check/steps.hpp"
#include "results/text.hpp"

namespace twinbench::watch {
namespace {

const Incident* first_of(const Run& run, IncidentKind kind) {
  const auto found = std::ranges::find(run.incidents, kind, &Incident::kind);
  return found == run.incidents.end() ? nullptr : &*found;
}

struct Refusal {
  const Incident* incident = nullptr;
  bool replaced = false;
};

// The first that nothing made good. Those after it mostly follow from it.
std::vector<Refusal> open_refusals(const Run& run) {
  std::vector<Refusal> open;
  for (const Incident& incident : run.incidents) {
    const auto is_subject = [&](const Refusal& refusal) {
      return refusal.incident->subject == incident.subject;
    };
    if (incident.kind == IncidentKind::refused) open.push_back({&incident});
    if (incident.kind == IncidentKind::made_good) std::erase_if(open, is_subject);
    for (Refusal& refusal : open)
      refusal.replaced |= incident.kind == IncidentKind::replaced && is_subject(refusal);
  }
  return open;
}

void judge_refusals(Inquiry& inquiry, const Run& run) {
  const std::vector<Refusal> open = open_refusals(run);
  if (open.empty()) return;
  const auto sure = std::ranges::find(open, false, &Refusal::replaced);
  const Refusal& first = sure == open.end() ? open.front() : *sure;
  const Incident& incident = *first.incident;
  const std::string& kernel = incident.place.kernel;
  // A program that goes on to work without a build may only have asked whether it could be had.
  const bool optional_build = open.size() == 1 && incident.subject == "build" && run.launches > 0 &&
                              run.ending == Ending::clean;
  Finding finding{
      Kind::api_error,
      kernel,
      run.device,
      fmt::format("{}{} fails with {}, and nothing makes it good",
                  kernel.empty() ? "" : "for " + kernel_words(kernel) + ", ", incident.call,
                  incident.detail),
      {fmt::format("The program then {}.", run.ending_text)},
      "Look at the status of every call, and keep within the limits that the device reports."};
  if (open.size() > 1)
    finding.evidence.push_back(
        fmt::format("{} failed too.", count_of(open.size() - 1, "other call")));
  if (first.replaced || optional_build) {
    finding.accuses_code = false;
    finding.evidence.emplace_back(first.replaced ? "Another kernel was then given the same buffers."
                                                 : "It goes on to launch other kernels.");
    finding.next =
        "See whether the program falls back on purpose. If it does not look at that call's status, "
        "this is its bug.";
  }
  inquiry.add(finding);
}

// Only a run that looks after each launch can tell which one it was.
void judge_stray_writes(Inquiry& inquiry, const Bench& bench, const Incident& seen) {
  const Run* deep = inquiry.run(bench, kDeepRun);
  const Incident* exact = deep == nullptr ? nullptr : first_of(*deep, seen.kind);
  const Incident& incident = exact == nullptr ? seen : *exact;
  const std::string kernel = kernel_words(incident.place.kernel);
  Finding finding{Kind::out_of_bounds, incident.place.kernel, bench.id};
  finding.next =
      "Let items past the end of the data return at once, and check the kernel's indices against "
      "the buffer's size.";
  if (incident.kind == IncidentKind::bad_address) {
    finding.message = fmt::format("{} uses an address that is not its own", kernel);
    finding.evidence = {
        fmt::format("The device stopped it with {}. An index that was read from uninitialised "
                    "memory does this too.",
                    incident.detail)};
  } else {
    finding.message = fmt::format("{} writes {} of {}", kernel,
                                  incident.offset < 0 ? "before the start" : "past the end",
                                  argument_words(incident.place));
    finding.evidence = {
        fmt::format("The buffer has {} bytes, and its guard zone was written at byte {}.",
                    incident.bytes, incident.offset)};
  }
  if (exact == nullptr)
    finding.evidence.emplace_back(
        "That is the last kernel to have run before it was seen; an earlier one may have done it.");
  inquiry.add(finding);
}

void judge_sharing(Inquiry& inquiry, const Bench& bench, const Incident& incident) {
  const std::string kernel = kernel_words(incident.place.kernel);
  const std::string argument = argument_words(incident.place);
  if (incident.kind == IncidentKind::shared_kernel) {
    inquiry.add(
        {Kind::race,
         incident.place.kernel,
         bench.id,
         fmt::format("two threads share the object of {}, and one launches it with the other's {}",
                     kernel, argument),
         {"A thread set that argument, another thread set it to something else, and the first then "
          "launched."},
         "Give each thread a kernel object of its own, or hold a lock from the first argument to "
         "the launch.",
         true,
         true});
    return;
  }
  inquiry.add(
      {Kind::race,
       incident.place.kernel,
       bench.id,
       fmt::format("two threads share the buffer in {} of {}, and overwrite each other's data",
                   argument, kernel),
       {"Between one thread's write and its use of what it wrote, another thread wrote the same "
        "bytes through its own queue."},
       "Give each thread and device buffers of their own.",
       true,
       true});
}

}  // namespace

void judge_incidents(Inquiry& inquiry, const Bench& bench) {
  const std::vector<const Run*> runs = inquiry.runs_on(bench);
  const bool answers_vary = std::ranges::any_of(
      runs, [&](const Run* run) { return run->answers != runs.front()->answers; });
  for (const Run* run : runs) {
    // After a bad address every call fails.
    if (first_of(*run, IncidentKind::bad_address) == nullptr) judge_refusals(inquiry, *run);
    for (const Incident& incident : run->incidents) {
      using enum IncidentKind;
      if ((incident.kind == overrun || incident.kind == bad_address) &&
          !inquiry.has(bench, Kind::out_of_bounds)) {
        judge_stray_writes(inquiry, bench, incident);
      }
      const bool shared = incident.kind == shared_kernel || incident.kind == shared_buffer ||
                          (incident.kind == contended && answers_vary);
      if (shared && !inquiry.has(bench, Kind::race)) judge_sharing(inquiry, bench, incident);
    }
  }
}

void judge_sanitized(Inquiry& inquiry, const Run& run) {
  for (const Incident& incident : run.incidents) {
    const bool race = incident.kind == IncidentKind::race;
    if (!race && incident.kind != IncidentKind::stray_access) continue;
    const std::string kernel = kernel_words(incident.place.kernel);
    inquiry.add(
        {race ? Kind::race : Kind::out_of_bounds,
         incident.place.kernel,
         run.device,
         race ? kernel + " has a race: two items use one address with nothing to order them"
              : kernel + " reaches outside its memory",
         {fmt::format("{}: {}", run.sanitizer, incident.detail)},
         race ? "Put a barrier between the write and the other item's access, or make both atomic."
              : "Check the index on that line against the size of its buffer.",
         true,
         true});
  }
}

}  // namespace twinbench::watch
