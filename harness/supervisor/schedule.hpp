#pragma once

#include <deque>
#include <mutex>
#include <vector>

#include "harness/supervisor/device_session.hpp"

// The ways in which a run puts its devices to work. Each step gives a session orders and records
// the results, and lets RunStopped, InputError and EnvironmentError pass through.
namespace twinbench {

class Dealer;
using CaseList = std::vector<const PlannedCase*>;

// Devices that one worker can hold together, two or more.
using PeerGroup = std::vector<DeviceSession*>;

struct PairPlan {
  CaseList cases;                  // those with company
  std::vector<PeerGroup> groups;   // of cards, unless the options name those cases
  std::optional<std::string> gap;  // if they are named, and cannot run
  PeerGroup party;                 // the cards that work with other hosts, under --across-hosts

  // How many times a case is measured in one round.
  std::size_t orders() const;
};
PairPlan plan_pairs(std::deque<DeviceSession>& sessions, const CaseList& cases);

// Takes the steps below that the options ask for, then `at_last`, and finishes each session.
void schedule(std::deque<DeviceSession>& sessions, CaseList cases, const PairPlan& pairs,
              const std::function<void()>& at_last);

// Runs the cases in order, each ladder of sizes as far as the device gets.
void climb(DeviceSession& session, const CaseList& cases);

struct SoakPlan {
  double seconds = 0;
  std::size_t devices = 1;   // that soak at once
  std::mutex& stepping;      // held by the one whose load is in sharp steps
  double seconds_after = 0;  // that its card's other views have yet to soak
};
// Loops the cases, with new data in each round, for that long and at least once.
void soak(DeviceSession& session, const CaseList& cases, const SoakPlan& plan);

// Runs the plan's cases on each group: once, or in a soak for a while. They have all of its time if
// they are `alone` in it.
void test_pairs(const PairPlan& plan, bool alone);

// Does the shares of the case that the dealer gives to this seat, or all of a case that cannot be
// shared. It waits for the other seats, which must be at work on other threads.
void split(DeviceSession& session, const PlannedCase& planned, Dealer& dealer, std::size_t seat);

// Measures the ceilings of a device that has passed, and gives each case its share of the one that
// bounds it. A probe is no case of the file unless it fails: that device must not pass.
void measure_ceilings(DeviceSession& session, const CaseList& cases);

// Diagnosis that needs a fresh worker or a quiet machine. Each may add a fact to a recorded case.
// After a launch ended in an error: do long launches keep failing while short ones pass?
void look_for_watchdog(DeviceSession& session, const PlannedCase& planned);
// After a failure while other devices were at work: does the case pass alone?
void retry_alone(DeviceSession& session, const PlannedCase& planned);
// Whether a failure is of a kind that a damaged or miscompiled kernel could cause.
bool may_be_bad_code(const CaseReport& report, const DeviceRecord& device);
// After such a failure: does the order keep failing with cached kernels, and passing with fresh
// ones? It leaves the session's use of caches to the caller.
bool fails_only_when_cached(DeviceSession& session, const PlannedCase& planned, CaseOrder order);

}  // namespace twinbench
