// The cases with company: each ordered pair of peers in turn, and then all at once.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/supervisor/context.hpp"
#include "harness/supervisor/schedule.hpp"
#include "results/compare/meetings.hpp"

namespace twinbench {
namespace {

// A pair's turn has thousands of copies however slow they are.
constexpr std::uint64_t kLeastPairRepetitions = 20;
constexpr double kLeastPairSeconds = 0.1, kMostPairSeconds = 5;
// A device that has hung with this many peers, and passed with none, is tried with no more.
constexpr std::size_t kPeersToGiveUp = 3;

Pair* recorded_pair(DeviceSession& from, const DeviceSession& to, const std::string& name) {
  for (Pair& pair : *from.result().pairs) {
    if (pair.name == name && pair.hardware == to.device().hardware) return &pair;
  }
  return nullptr;
}

// Those from either to the other.
std::size_t count_pairs(DeviceSession& one, DeviceSession& other, bool (*holds)(CaseVerdict)) {
  const auto count = [&](DeviceSession& from, DeviceSession& to) {
    return std::ranges::count_if(*from.result().pairs, [&](const Pair& pair) {
      return pair.hardware == to.device().hardware && holds(pair.verdict);
    });
  };
  return count(one, other) + count(other, one);
}

std::size_t count_peers(DeviceSession& device, const PeerGroup& group, bool (*holds)(CaseVerdict)) {
  return std::ranges::count_if(
      group, [&](DeviceSession* peer) { return count_pairs(device, *peer, holds) > 0; });
}

bool is_left_out(DeviceSession& device, const PeerGroup& group) {
  return device.given_up() ||
         (count_peers(device, group, [](CaseVerdict one) { return one == CaseVerdict::hung; }) >=
              kPeersToGiveUp &&
          count_peers(device, group, [](CaseVerdict one) { return one == CaseVerdict::pass; }) ==
              0);
}

// Without the devices that have failed the most, until no two of the rest have failed together.
PeerGroup sound_part_of(PeerGroup group) {
  std::erase_if(group,
                [](DeviceSession* one) { return one->given_up() || has_failure(one->result()); });
  while (!group.empty()) {
    const auto failures = [&](DeviceSession* one) { return count_peers(*one, group, is_failure); };
    const auto worst = std::ranges::max_element(group, {}, failures);
    if (failures(*worst) == 0) break;
    group.erase(worst);
  }
  return group;
}

// One pair's part in a report, which may be of `pairs` at once.
Pair pair_in(const CaseReport& report, const std::string& key, std::size_t pairs) {
  const CaseResult& result = report.result;
  Pair pair = report.routes.contains(key) ? report.routes.at(key) : Pair();
  pair.name = result.name;
  pair.verdict = result.verdict;
  pair.reason = result.reason;
  pair.skip_cause = result.skip_cause;
  pair.work = result.work / static_cast<double>(pairs);
  pair.iterations = result.iterations;
  pair.findings = result.findings;
  if (result.rate) {
    pair.rate = *result.rate / static_cast<double>(pairs);
    // Pairs at once all have the speed of the slowest, or of the host.
    if (pairs == 1) pair.best_rate = pair.work / std::ranges::min(result.seconds);
  }
  // Every word of this one was right, up to and in the iteration that stopped the case.
  if (report.facts.wrong && result.answer.value(key, 1) == 0 &&
      std::ranges::any_of(result.answer, [](const Json& wrong) { return wrong != 0; })) {
    pair.verdict = CaseVerdict::pass;
    pair.findings.clear();
  }
  return pair;
}

std::string command_for(const PlannedCase& planned, const DeviceSession& from,
                        const PeerGroup& party) {
  RunOptions again = from.options();
  again.together = true;  // so that the command names every device
  again.soak_seconds.reset();
  again.devices.clear();
  for (const DeviceSession* one : party) again.devices.push_back(one->device().id);
  return reproduce_command(again, from.order_for(planned), from.device(), planned.workload);
}

double seconds_due(const std::vector<PeerGroup>& groups, bool alone) {
  constexpr double kShareOfSoak = 0.05, kMostSeconds = 300;
  double seconds = groups[0][0]->options().soak_seconds.value_or(0);
  if (!alone) return std::min(kShareOfSoak * seconds, kMostSeconds);
  const auto spent = [](DeviceSession* one) {
    return one->result().bookmark.value_or(Bookmark()).soak_s;
  };
  for (const PeerGroup& group : groups) seconds -= spent(std::ranges::max(group, {}, spent));
  return seconds;
}

class PairTest {
 public:
  PairTest(const PeerGroup& group, double seconds_each)
      : group_(group), seconds_each_(seconds_each) {}

  // `seconds_left` is only for the screen.
  void run_round(const CaseList& cases, double seconds_left) {
    seconds_left_ = seconds_left;
    CaseList by_twos = cases;
    std::erase_if(by_twos, [](auto* one) { return one->info().company != Company::each_peer; });
    for (DeviceSession* from : group_) {
      for (DeviceSession* to : group_) {
        if (from != to) test_pair(*from, *to, by_twos);
      }
      from->dismiss_worker();
    }
    for (const PlannedCase* planned : cases) {
      if (planned->info().company != Company::all_peers) {
        retry_laggards(*planned);
        continue;
      }
      const PeerGroup sound = sound_part_of(group_);
      if (sound.size() < 2 || !is_due(*sound[0], *sound[1], *planned)) continue;
      measure(*planned, sound, false);
      sound[0]->dismiss_worker();
    }
  }

 private:
  bool is_due(DeviceSession& from, DeviceSession& to, const PlannedCase& planned) const {
    const Pair* earlier = recorded_pair(from, to, planned.info().name);
    return !from.result().finished &&
           (earlier == nullptr || (seconds_each_ > 0 && !is_failure(earlier->verdict)));
  }

  void test_pair(DeviceSession& from, DeviceSession& to, CaseList cases) {
    std::erase_if(cases, [&](const PlannedCase* planned) { return !is_due(from, to, *planned); });
    const auto has_hung = [&](const Pair& pair) {
      return pair.hardware == to.device().hardware && pair.verdict == CaseVerdict::hung;
    };
    for (const PlannedCase* planned : cases) {
      if (is_left_out(from, group_) || is_left_out(to, group_) ||
          std::ranges::any_of(*from.result().pairs, has_hung)) {
        from.console().skip_case();
        from.dismiss_worker();  // it may have kept this peer
      } else {
        measure(*planned, {&from, &to}, planned != cases.back());
      }
    }
  }

  // Other work on the host can slow all of one short turn. The better of two counts.
  void retry_laggards(const PlannedCase& planned) {
    constexpr double kLaggingShare = 0.7;
    std::map<std::pair<Route, std::string>, double> fastest;
    for (DeviceSession* from : group_) {
      for (const Pair& pair : *from->result().pairs) {
        double& rate = fastest[{pair.route, pair.distance}];
        if (pair.name == planned.info().name) rate = std::max(rate, pair.rate.value_or(0));
      }
    }
    for (DeviceSession* from : group_) {
      for (DeviceSession* to : group_) {
        const Pair* pair = recorded_pair(*from, *to, planned.info().name);
        if (pair != nullptr && pair->best_rate && !from->result().finished && !from->given_up() &&
            !to->given_up() &&
            *pair->best_rate < kLaggingShare * fastest[{pair->route, pair->distance}])
          measure(planned, {from, to}, false);
      }
      from->dismiss_worker();
    }
  }

  CaseOrder order_for(const PlannedCase& planned, const PeerGroup& party) const {
    CaseOrder order = party[0]->order_for(planned);
    for (std::size_t at = 1; at < party.size(); ++at)
      order.peers.push_back(party[at]->listed().address);
    // The other pairs say more of a fault than reruns could.
    order.effort.diagnose = false;
    if (order.effort.least_repetitions == order.effort.most_repetitions) return order;
    order.effort.least_repetitions = kLeastPairRepetitions;
    order.effort.most_repetitions = 100'000;
    order.effort.budget_seconds = std::clamp(seconds_each_, kLeastPairSeconds, kMostPairSeconds);
    order.effort.stop_when_stable = false;
    return order;
  }

  void measure(const PlannedCase& planned, const PeerGroup& party, bool keeps_peers) {
    CaseOrder order = order_for(planned, party);
    order.keeps_peers = keeps_peers;
    for (DeviceSession* one : party) show(*one, order.name);
    const Stopwatch turn;
    for (DeviceSession* one : party) one->begin_observing();
    const CaseReport report = party[0]->run_case(planned, order);
    if (report.result.skip_cause == SkipCause::unbuilt &&
        planned.info().company == Company::all_peers)
      party[0]->console().say(order.name + " was skipped: " + report.result.reason);
    for (std::size_t at = 1; at < party.size(); ++at)
      party[at]->observe_as_peer(keeps_peers && report.worker_sound);
    for (DeviceSession* one : group_) {
      if (auto& mark = one->result().bookmark; mark && seconds_each_ > 0)
        mark->soak_s += turn.seconds();
    }
    const std::size_t senders = planned.info().company == Company::all_peers ? party.size() : 1;
    for (std::size_t from = 0; from < senders; ++from) {
      for (std::size_t to = 0; to < party.size(); ++to) {
        if (from != to)
          record(planned, *party[from], *party[to],
                 pair_in(report, pair_key(from, to), senders * (party.size() - 1)), party);
      }
      if (auto& mark = party[from]->result().bookmark) mark->running.clear();
      party[from]->save();
    }
    for (DeviceSession* one : party) show(*one, "");
  }

  void show(DeviceSession& device, const std::string& running) const {
    if (!device.options().soak_seconds) return;
    device.change_line([&](SoakLine& line) {
      line.phase = "links";
      line.running = running;
      line.seconds_left = std::max(0.0, seconds_left_ - since_.seconds());
    });
  }

  static void record(const PlannedCase& planned, DeviceSession& from, DeviceSession& to, Pair pair,
                     const PeerGroup& party) {
    pair.to = to.device().id;
    pair.hardware = to.device().hardware;
    for (Finding& finding : pair.findings) finding.reproduce = command_for(planned, from, party);
    if (is_failure(pair.verdict) && from.options().soak_seconds) {
      from.console().say(fmt::format("{}  {} to {}: {} in {}: {}", utc_now(), from.device().id,
                                     pair.to, to_string(pair.verdict), pair.name,
                                     pair.findings.at(0).message));
      from.change_line([](SoakLine& line) { ++line.errors; });
    }
    Pair* earlier = recorded_pair(from, to, pair.name);
    if (earlier == nullptr) return from.result().pairs->push_back(std::move(pair));
    if (pair.verdict == CaseVerdict::skipped || is_failure(earlier->verdict)) return;
    pair.iterations += earlier->iterations;
    if (pair.best_rate) pair.best_rate = std::max(pair.best_rate, earlier->best_rate);
    *earlier = std::move(pair);
  }

  const PeerGroup& group_;
  double seconds_each_;
  double seconds_left_ = 0;
  Stopwatch since_;
};

bool names_any(const Selection& selection, const CaseList& cases) {
  return std::ranges::any_of(cases, [&](const PlannedCase* planned) {
    return std::ranges::count(selection.workloads, planned->workload) +
               std::ranges::count(selection.cases, planned->info().name) >
           0;
  });
}

std::vector<PeerGroup> peer_groups(std::deque<DeviceSession>& sessions, bool named) {
  std::vector<PeerGroup> groups;
  for (DeviceSession& session : sessions) {
    const DeviceRecord& own = session.device();
    if (!session.result().pairs || (!named && !is_card(own))) continue;
    const auto group = std::ranges::find_if(groups, [&](const PeerGroup& one) {
      return may_be_peers(one[0]->device(), own) &&
             one[0]->listed().environment == session.listed().environment;
    });
    PeerGroup& its = group == groups.end() ? groups.emplace_back() : *group;
    if (std::ranges::none_of(its,
                             [&](auto* one) { return one->device().hardware == own.hardware; }))
      its.push_back(&session);
  }
  return groups;
}

}  // namespace

PairPlan plan_pairs(std::deque<DeviceSession>& sessions, const CaseList& cases) {
  const RunOptions& options = sessions.front().options();
  PairPlan plan{cases};
  std::erase_if(plan.cases, [](auto* one) { return one->info().company == Company::none; });
  const bool named = names_any(options.selection, plan.cases);
  if (!plan.cases.empty() && !options.split && (named || !options.selection.quick))
    plan.groups = peer_groups(sessions, named);
  std::erase_if(plan.groups, [](const PeerGroup& group) { return group.size() < 2; });
  for (const PeerGroup& group :
       options.across_hosts ? peer_groups(sessions, false) : std::vector<PeerGroup>()) {
    if (group[0]->listed().address.backend == Backend::cuda) plan.party = group;
  }
  if (named && plan.groups.empty() && !options.across_hosts) {
    plan.gap = plan.cases[0]->workload +
               (options.split ? " cannot be split" : " needs two devices of one driver");
  }
  return plan;
}

std::size_t PairPlan::orders() const {
  std::size_t orders = 0;
  for (const PeerGroup& group : groups) {
    for (const PlannedCase* planned : cases)
      orders +=
          planned->info().company == Company::all_peers ? 1 : group.size() * (group.size() - 1);
  }
  return orders;
}

void test_pairs(const PairPlan& plan, bool alone) {
  if (plan.groups.empty()) return;
  const double seconds = seconds_due(plan.groups, alone);
  const Stopwatch spent;
  const auto orders = static_cast<double>(plan.orders());
  // Half, since a turn also opens its devices.
  for (double last_round = 0, began = 0; began == 0 || began + last_round / 2 < seconds;) {
    for (const PeerGroup& group : plan.groups)
      PairTest(group, (seconds - began) / orders / 2)
          .run_round(plan.cases, seconds - spent.seconds());
    last_round = spent.seconds() - began;
    began += last_round;
    if (last_round < kLeastPairSeconds) break;  // nothing is left to try
  }
}

}  // namespace twinbench
