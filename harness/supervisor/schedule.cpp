#include "harness/supervisor/schedule.hpp"

#include <algorithm>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "harness/supervisor/dealer.hpp"

namespace twinbench {
namespace {

// The views of one piece of hardware, which never run at once.
using Lane = std::vector<DeviceSession*>;

std::vector<Lane> lanes_of(std::deque<DeviceSession>& sessions) {
  std::vector<Lane> lanes;
  for (DeviceSession& session : sessions) {
    const auto lane = std::ranges::find_if(lanes, [&](const Lane& one) {
      return one.front()->device().hardware == session.device().hardware;
    });
    (lane == lanes.end() ? lanes.emplace_back() : *lane).push_back(&session);
  }
  return lanes;
}

// Gives each lane a thread, which does `work` for its sessions in turn. The first
// error stops the run, and is thrown again here.
void at_once(const std::vector<Lane>& lanes,
             const std::function<void(DeviceSession& session, std::size_t lane)>& work) {
  std::mutex mutex;
  std::exception_ptr first_error;
  std::vector<std::jthread> threads(lanes.size());
  for (std::size_t lane = 0; lane < lanes.size(); ++lane) {
    threads[lane] = std::jthread([&, lane] {
      try {
        for (DeviceSession* session : lanes[lane]) {
          if (session->result().finished) continue;
          work(*session, lane);
        }
      } catch (...) {
        const std::lock_guard lock(mutex);
        if (!first_error) first_error = std::current_exception();
        stop_run();
      }
    });
  }
  threads.clear();
  if (first_error) std::rethrow_exception(first_error);
}

// The views of a card share its soak.
double seconds_of_each(const Lane& lane) {
  return *lane.front()->options().soak_seconds / static_cast<double>(lane.size());
}

double seconds_left_in(const Lane& lane, const DeviceSession* but) {
  double seconds = 0;
  for (DeviceSession* session : lane) {
    const std::optional<Bookmark>& mark = session->result().bookmark;
    if (mark && session != but) seconds += std::max(0.0, seconds_of_each(lane) - mark->soak_s);
  }
  return seconds;
}

void begin_board(const std::vector<Lane>& lanes) {
  std::vector<SoakLine> lines;
  for (const Lane& lane : lanes) {
    SoakLine line{.device = lane.front()->device().id,
                  .seconds_left = seconds_left_in(lane, nullptr)};
    for (DeviceSession* session : lane) {
      session->take_line(lines.size());
      line.errors += errors_in(session->result().cases);
    }
    if (lane.back()->result().finished) line.phase = "done";
    lines.push_back(line);
  }
  lanes.front().front()->console().begin_soak(lines);
}

}  // namespace

void schedule(std::deque<DeviceSession>& sessions, CaseList cases, const PairPlan& pairs,
              const std::function<void()>& at_last) {
  const RunOptions& options = sessions.front().options();
  std::erase_if(cases, [](auto* one) { return one->info().company != Company::none; });
  const auto has_peers = [&](DeviceSession& session) {
    return std::ranges::count(pairs.party, &session) > 0 ||
           std::ranges::any_of(
               pairs.groups, [&](auto& group) { return std::ranges::count(group, &session) > 0; });
  };
  const std::vector<Lane> lanes = lanes_of(sessions);
  // The probes count as one case.
  sessions.front().console().expect(
      sessions.size() * (cases.size() + (options.answer_only || cases.empty() ? 0 : 1)) +
          pairs.orders(),
      options.together || options.split ? lanes.size() : 1);
  if (options.split) {
    std::deque<Dealer> dealers;
    while (dealers.size() < cases.size())
      dealers.emplace_back(lanes.size(), options.effort.max_seconds);
    return at_once(lanes, [&](DeviceSession& session, std::size_t lane) {
      for (std::size_t at = 0; at < cases.size(); ++at)
        split(session, *cases[at], dealers[at], lane);
      session.finish();
    });
  }
  if (options.soak_seconds) begin_board(lanes);
  std::mutex stepping;
  const auto test = [&](DeviceSession& session, std::size_t lane) {
    if (!cases.empty()) {
      options.soak_seconds ? soak(session, cases,
                                  {seconds_of_each(lanes[lane]), lanes.size(), stepping,
                                   seconds_left_in(lanes[lane], &session)})
                           : climb(session, cases);
      if (!options.answer_only) measure_ceilings(session, cases);
    }
    if (!has_peers(session)) return session.finish();
    session.save();
    session.release_worker();
  };
  if (options.soak_seconds || options.together) {
    at_once(lanes, test);
  } else {
    for (DeviceSession& session : sessions) at_once({Lane{&session}}, test);
  }
  if (options.together && !options.soak_seconds && lanes.size() > 1) {
    for (DeviceSession& session : sessions) {
      for (const PlannedCase* planned : cases) retry_alone(session, *planned);
      session.release_worker();
    }
  }
  // They come last, while a soak has the cards hot.
  test_pairs(pairs, cases.empty());
  at_last();
  for (DeviceSession& session : sessions) {
    if (!session.result().finished) session.finish();
  }
}

}  // namespace twinbench
