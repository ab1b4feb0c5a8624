// Which captures are repeated, where, and for how long.

#include <algorithm>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

#include "results/inquiry/replay/series.hpp"

namespace twinbench::watch {
namespace {

using Errands = std::map<std::string, std::vector<Errand>>;

constexpr std::uint64_t kNoLimit = std::numeric_limits<std::uint32_t>::max();

// One name is sold in several sizes, and a driver chooses the size of groups by that.
bool is_twin(const Bench& bench, const auto& other) {
  return bench.name == other.name && bench.driver == other.driver &&
         bench.compute_units == other.compute_units;
}

AllSeries plan_series(const Replay& replay) {
  AllSeries all_series;
  const std::vector<Bench>& benches = replay.record.benches;
  for (std::size_t at = 0; at < replay.captures.size(); ++at) {
    for (const Bench& first : benches) {
      const auto is_like_first = [&](const auto& other) { return is_twin(first, other); };
      if (first.backend != replay.captures[at].capture.backend ||
          &first != &*std::ranges::find_if(benches, is_like_first))
        continue;
      Series& series = all_series.emplace_back(Series{at});
      for (const Bench& bench : benches) {
        if (is_like_first(bench)) series.twins.push_back({bench.id});
      }
    }
  }
  return all_series;
}

class Rounds {
 public:
  Rounds(Replay& replay, ReplayLab& lab)
      : replay_(replay), lab_(lab), all_series_(plan_series(replay)) {}

  void run() {
    constexpr std::uint32_t kMostRounds = 32;
    constexpr double kLeastFollowingSeconds = 60;
    // Two, so that an answer which depends on where its memory lies shows.
    for (int half = 0; half < 2; ++half) take_round(survey(replay_.seconds / 2));
    const double allowed = std::max(replay_.seconds, kLeastFollowingSeconds);
    for (double spent = 0; round_ < kMostRounds && spent < allowed;) {
      const Errands errands = follow_up(allowed / 8);
      if (errands.empty()) break;
      spent += take_round(errands);
    }
    search_placements(all_series_, lab_, allowed, round_);
    replay_.record.answer = conclude_replay(replay_, all_series_);
    hand_on_witnesses();
  }

 private:
  const Capture& capture_of(const Series& series) const {
    return replay_.captures[series.capture].capture;
  }

  const Bench& bench_of(const std::string& id) const {
    return *std::ranges::find(replay_.record.benches, id, &Bench::id);
  }

  // The devices that are here, and have not failed on it.
  static std::vector<std::string> able_devices(const Series& series) {
    std::vector<std::string> ids;
    for (const Showing& showing : series.twins) {
      if (showing.witnessed_rounds == 0 &&
          std::ranges::count(series.failures, showing.device, &Repeats::device) == 0)
        ids.push_back(showing.device);
    }
    return ids;
  }

  double weight_of(const Series& series) const {
    constexpr double kOfOneThatDiffered = 4;
    const Ruling& ruling = series.ruling;
    if (ruling.wants_rounds || ruling.outcome >= Outcome::unexplained) return kOfOneThatDiffered;
    return ruling.outcome > Outcome::changes_nothing && ruling.outcome < Outcome::one_answer ? 0
                                                                                             : 1;
  }

  // Kernels share the time alike, however many captures each has.
  Errands survey(double seconds) const {
    std::map<std::string, double> captures;  // of each kernel
    for (const ReplayedCapture& one : replay_.captures) ++captures[one.capture.kernel];
    Errands errands;
    for (const Series& series : all_series_) {
      const double share = weight_of(series) / captures[capture_of(series).kernel];
      for (const std::string& device : able_devices(series)) {
        if (share > 0) errands[device].push_back({series.capture, share, kNoLimit});
      }
    }
    for (auto& [device, own] : errands) {
      double shares = 0;
      for (const Errand& errand : own) shares += errand.seconds;
      for (Errand& errand : own) errand.seconds *= seconds / shares;
    }
    return errands;
  }

  // Enough for a suspect to differ a few times, at the rate that it has shown. Its faults may come
  // in bursts, so also more than in any round in which it had none.
  static std::uint64_t repeats_to_show(const Ruling& ruling) {
    constexpr std::uint64_t kTimes = 4;
    std::uint64_t most = 0;
    for (const Suspect& suspect : ruling.suspects) {
      const std::string& agreed = *ruling.agreeing[0]->answers.begin();
      const auto unlike = std::max<std::uint64_t>(suspect.showing->repeats_unlike(agreed), 1);
      most = std::max(most, kTimes * suspect.showing->repeats() / unlike);
      for (const Repeats& round : suspect.showing->rounds) {
        if (round.answers.size() == round.answers.count(agreed))
          most = std::max(most, kTimes * round.count());
      }
    }
    return most;
  }

  // For each kernel and suspect one capture is followed: that which shows it soonest. All twins get
  // the same errand.
  Errands follow_up(double seconds) {
    std::map<std::pair<std::string, std::string>, const Series*> best;
    const auto rank = [](const Series* one) {
      // Its witnesses may have seen more rounds of one than of another.
      std::int64_t witnessed = 0;
      for (const Showing& twin : one->twins)
        witnessed += static_cast<std::int64_t>(twin.witnessed_rounds);
      return std::tuple(one->ruling.wants_rounds, -witnessed, repeats_to_show(one->ruling));
    };
    for (const Series& series : all_series_) {
      if (!series.ruling.wants_rounds && series.ruling.outcome != Outcome::departs) continue;
      for (const Suspect& suspect : series.ruling.suspects) {
        const Series*& held = best[{capture_of(series).kernel, suspect.showing->device}];
        const bool is_begun = followed_.contains(&series), held_is_begun = followed_.contains(held);
        if (held == nullptr || (is_begun != held_is_begun ? is_begun : rank(&series) < rank(held)))
          held = &series;
      }
    }
    std::set<const Series*> chosen;
    for (const auto& [suspicion, series] : best) {
      if (series->ruling.wants_rounds) chosen.insert(series);
    }
    Errands errands;
    for (const Series& series : all_series_) {
      if (!chosen.contains(&series)) continue;
      followed_.insert(&series);
      for (const std::string& device : able_devices(series)) {
        errands[device].push_back({series.capture, seconds / static_cast<double>(chosen.size()),
                                   repeats_to_show(series.ruling)});
      }
    }
    return errands;
  }

  // Returns the seconds of the device that took longest.
  double take_round(const Errands& errands) {
    std::map<std::string, double> seconds;
    double longest = 0;
    std::multimap<std::size_t, Repeats> by_capture;
    for (Repeats& repeats : lab_.repeat(errands, round_)) {
      longest = std::max(longest, seconds[repeats.device] += repeats.seconds);
      by_capture.emplace(repeats.capture, std::move(repeats));
    }
    const auto trials =
        static_cast<double>(replay_.captures.size() * replay_.record.benches.size());
    for (Series& series : all_series_) {
      for (auto [at, end] = by_capture.equal_range(series.capture); at != end; ++at)
        add(series, at->second);
      if (round_ == 0) add_earlier_answers(series);
      series.ruling = rule_on(capture_of(series), series.twins, trials);
    }
    ++round_;
    return longest;
  }

  static void add(Series& series, const Repeats& repeats) {
    const auto showing = std::ranges::find(series.twins, repeats.device, &Showing::device);
    if (showing == series.twins.end()) return;
    if (!repeats.failure.empty()) series.failures.push_back(repeats);
    if (repeats.answers.empty()) return;
    showing->rounds.push_back(repeats);
    for (const auto& [answer, times] : repeats.answers) showing->answers.insert(answer);
  }

  // The program's own, and those of the capture's witnesses.
  void add_earlier_answers(Series& series) const {
    const ReplayedCapture& replayed = replay_.captures[series.capture];
    std::vector<Showing>& twins = series.twins;
    for (Showing& showing : twins) {
      if (replayed.own_answer && showing.device == replay_.record.runs.at(0).device &&
          !showing.rounds.empty())
        showing.answers.insert(*replayed.own_answer);
    }
    const Bench& first = bench_of(twins.front().device);
    for (const Witness& witness : replayed.capture.witnesses) {
      // A device that is here must not have two votes.
      const bool is_counted = std::ranges::any_of(twins, [&](const Showing& showing) {
        return witness.host == first.host && showing.device == witness.id &&
               showing.answers.contains(witness.answer);
      });
      if (is_twin(first, witness) && !is_counted) {
        twins.push_back({witness.host + '/' + witness.id,
                         {},
                         {witness.answer},
                         std::max<std::uint64_t>(witness.rounds, 1)});
      }
    }
  }

  void hand_on_witnesses() {
    for (const Series& series : all_series_) {
      ReplayedCapture& replayed = replay_.captures[series.capture];
      const Ruling& ruling = series.ruling;
      replayed.has_differed |= ruling.outcome >= Outcome::unexplained;
      std::vector<Witness>& witnesses = replayed.capture.witnesses;
      const auto testify = [&](const Showing& showing, const std::string& answer) {
        if (showing.rounds.empty()) return;
        const Bench& bench = bench_of(showing.device);
        std::erase_if(witnesses, [&](const Witness& one) {
          return one.host == bench.host && one.id == bench.id;
        });
        witnesses.push_back({bench.host, bench.id, bench.name, bench.driver, answer,
                             showing.rounds.size(), bench.compute_units});
      };
      if (ruling.outcome != Outcome::one_answer && ruling.suspects.empty()) continue;
      for (const Showing* showing : ruling.agreeing) testify(*showing, *showing->answers.begin());
    }
  }

  Replay& replay_;
  ReplayLab& lab_;
  AllSeries all_series_;
  std::set<const Series*> followed_;
  std::uint32_t round_ = 0;
};

}  // namespace

void judge_replay(Replay& replay, ReplayLab& lab) {
  Rounds(replay, lab).run();
}

}  // namespace twinbench::watch
