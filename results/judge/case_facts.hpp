#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "results/model/result.hpp"

// What was seen of one case on one device, and the one step from that to its verdict and findings.
// Whoever measures adds facts as they come, so they may be judged wherever the measuring stopped.
namespace twinbench {

// Of the output that failed its check, with no launch in between.
enum class SecondReading { none, right, same, different };

// The first failed check of a case, and what diagnosis made of it.
struct WrongAnswer {
  Finding seen;                 // the pattern of the wrong values, with the evidence
  std::uint64_t iteration = 0;  // the cold one is 1
  SecondReading second_reading = SecondReading::none;
  bool echo_changed = false;  // data came back changed from a plain copy to the device
  std::uint64_t reruns = 0;
  std::uint64_t failed_reruns = 0;
  // Of those: with a wrong element in the same place, and with every one elsewhere.
  std::uint64_t reruns_in_place = 0;
  std::uint64_t reruns_elsewhere = 0;
  // Every rerun had failed until the input was uploaded again. The counts are of those since.
  bool upload_damaged = false;
  bool halves_pass = false;  // of the smallest failing range, each alone
};

// An error of the driver or of ours, or the loss of the worker.
struct Trouble {
  FindingKind kind = FindingKind::internal;
  std::string text;
  std::optional<double> launch_seconds;  // how long a launch had run when it ended in the error
  // Slices this short passed, after which the usual ones failed again.
  std::optional<double> passing_slice_seconds;
};

struct Excuse {
  SkipCause cause = SkipCause::unsuited;
  std::string reason;
};

// The samples of iterations that were all right. Members named as in CaseResult mean the same.
struct Times {
  std::vector<double> seconds;
  std::vector<double> cpu_seconds;
  std::vector<std::size_t> throttled_samples;
  std::vector<double> ended_at;  // by monotonic_seconds(), to set them beside the sensors' readings
};

struct CaseFacts {
  bool device_opened = false;
  std::optional<WrongAnswer> wrong;
  std::vector<Trouble> troubles;
  std::optional<Excuse> excuse;
  Times times;
  bool right_untimed = false;  // no times were asked for, and the whole job was right
  // Seconds by the device's events and by the host's clock, where this case exposed the events.
  std::optional<std::pair<double, double>> timer_lie;
  double bytes_past_cache = 0;  // that a sample must have moved to or from the device's memory
  std::optional<double> peak_bytes_per_second;
  std::uint64_t new_ecc_corrected = 0;
  std::uint64_t new_ecc_uncorrected = 0;
  bool passed_alone = false;  // after it had failed while other devices were at work
  std::map<std::uint32_t, std::uint64_t> groups_by_multiprocessor;  // equal work-groups completed
};

// Sets the verdict, reason, findings, times and rate of `result` afresh. It passes only with times,
// or `right_untimed`, and nothing against it. Nothing outweighs a wrong answer.
void judge_case(CaseResult& result, const CaseFacts& facts);

}  // namespace twinbench
