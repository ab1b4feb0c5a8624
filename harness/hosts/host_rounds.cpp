// Every host derives the same rounds from the size of the job, so none has to lead, and any may
// fail.

#include "harness/hosts/host_rounds.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/digest.hpp"
#include "platform/quantities.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

// Among many hosts, each then meets four or five: enough to tell it from a bad partner.
std::size_t rounds_of(const JobPlace& place) {
  return std::min<std::size_t>(place.hosts, 5);
}

// Itself, in a round that it sits out.
std::size_t partner_in(const JobPlace& place, std::size_t round) {
  return (place.hosts + round - place.rank) % place.hosts;
}

bool has_passed_all(const Notice& notice) {
  return std::ranges::all_of(notice.pairs,
                             [](auto& pair) { return pair.verdict == CaseVerdict::pass; });
}

class HostRounds {
 public:
  HostRounds(NoticeBoard& board, const PlannedCase& planned, const PeerGroup& party,
             DeviceSession& any)
      : board_(board), place_(board.place()), planned_(planned), party_(party), any_(any) {
    std::erase_if(sound_, [](DeviceSession* one) {
      return one->given_up() || has_failure(one->result()) ||
             std::ranges::any_of(*one->result().pairs, is_failure, &Pair::verdict);
    });
  }

  std::vector<std::string> run() {
    const std::size_t rounds = rounds_of(place_);
    for (DeviceSession* one : party_) one->result().host_pairs.clear();
    for (std::size_t round = 0; round < rounds; ++round) {
      come_to(round + 1);
      if (const std::size_t partner = partner_in(place_, round); partner != place_.rank)
        record(meet(partner, round + 1));
    }
    come_to(rounds + 1);
    // What its partners saw with others tells which end of a bad pair is at fault.
    for (std::size_t round = 0; round < rounds && !party_.empty(); ++round) {
      const std::size_t partner = partner_in(place_, round);
      if (partner == place_.rank) continue;
      for (const HostPair& pair : board_.await(partner, rounds + 1).value_or(Notice()).pairs) {
        if (!pair.to.empty()) party_[0]->result().host_pairs.push_back(pair);
      }
    }
    if (place_.hosts > 2 && has_passed_all(own_)) meet_all(rounds + 1);
    return gaps_;
  }

 private:
  void come_to(std::uint64_t rounds) {
    own_ = board_.post([&](Notice& own) {
      own.rounds = rounds;
      own.cards = sound_.size();
    });
  }

  HostPair blank(const std::string& to) const {
    return {.job = job_, .from = own_.host, .to = to, .verdict = CaseVerdict::skipped};
  }

  HostPair meet(std::size_t partner, std::uint64_t round) {
    const std::optional<Notice> other = board_.await(partner, round);
    HostPair pair = blank(board_.name_of(partner));
    if (sound_.empty()) {
      pair.reason =
          party_.empty() ? "it has no card through CUDA" : "its cards have failed by themselves";
    } else if (!other || other->has_left || other->rounds > round || other->cards == 0) {
      pair.verdict = CaseVerdict::hung;
      pair.is_silent = true;
      pair.reason =
          !other ? "it gave no sign of life for " + format_seconds(any_.options().timeout_seconds)
          : other->cards == 0 && other->rounds > 0 ? "it has no sound card through CUDA"
                                                   : "it had stopped, or gone on";
    } else {
      measure(pair, partner < place_.rank ? std::vector{*other, own_} : std::vector{own_, *other});
      board_.post([&](Notice& own) { own.summed = round; });
      const bool is_wrong =
          pair.verdict == CaseVerdict::wrong || pair.verdict == CaseVerdict::unstable;
      if (is_failure(pair.verdict) && !is_wrong && !board_.outlasts(partner, round)) {
        pair.is_silent = true;
        pair.reason = "it stopped during a sum";
      }
    }
    return pair;
  }

  // Each host comes to the same decision, since each reads the same notices.
  void meet_all(std::uint64_t rounds) {
    std::vector<Notice> all;
    for (std::size_t rank = 0; rank < place_.hosts; ++rank) {
      const auto other = rank == place_.rank ? own_ : board_.await(rank, rounds);
      if (!other || other->has_left || !has_passed_all(*other)) {
        gaps_.push_back(fmt::format(
            "the sum over all hosts was left out, since {} did not pass with all that it met",
            board_.name_of(rank)));
        return;
      }
      all.push_back(*other);
    }
    HostPair pair = blank("");
    measure(pair, all);
    record(pair);
  }

  void measure(HostPair& pair, const std::vector<Notice>& hosts) {
    DeviceSession& lead = *sound_[0];
    CaseOrder order = lead.order_for(planned_);
    Gathering& gathering = order.selection.gathering.emplace();
    std::string tokens;
    for (const Notice& host : hosts) {
      if (host.token == own_.token) gathering.ranks.first = gathering.ranks.all;
      gathering.ranks.all += host.cards;
      tokens += host.token;
    }
    gathering.invitation = (board_.folder() / platform::digest_of(tokens)).string();
    gathering.patience_seconds = lead.options().timeout_seconds;
    for (std::size_t at = 1; at < sound_.size(); ++at)
      order.peers.push_back(sound_[at]->listed().address);
    // All must make the same calls.
    Effort& effort = order.effort;
    if (effort.least_repetitions != effort.most_repetitions)
      effort.least_repetitions = effort.most_repetitions = order.selection.quick ? 5 : 20;
    effort.diagnose = false;
    effort.max_seconds = std::max(effort.max_seconds, gathering.patience_seconds);
    CaseReport report{planned_.blank_result()};
    lead.request(planned_, order, report);
    lead.dismiss_worker();
    const CaseResult& result = report.result;
    pair.verdict = result.verdict;
    pair.reason = is_failure(result.verdict) ? result.findings.at(0).message : result.reason;
    pair.cards = gathering.ranks.all;
    if (!result.rate) return;
    const auto cards = static_cast<double>(sound_.size());
    pair.rate = *result.rate / cards;
    pair.best_rate = result.work / std::ranges::min(result.seconds) / cards;
  }

  void record(const HostPair& pair) {
    const std::string with = pair.to.empty() ? "all hosts" : pair.to;
    const std::string line = fmt::format(
        "{} with {}: {}", planned_.info().name, with,
        pair.rate ? format_rate(*pair.rate, "B/s")
                  : (pair.is_silent ? "silent" : to_string(pair.verdict)) + ": " + pair.reason);
    any_.console().say(line);
    if (pair.verdict != CaseVerdict::pass) gaps_.push_back(line);
    if (!pair.to.empty()) own_ = board_.post([&](Notice& own) { own.pairs.push_back(pair); });
    for (DeviceSession* one : party_) {
      one->result().host_pairs.push_back(pair);
      one->save();
    }
  }

  NoticeBoard& board_;
  const JobPlace& place_;
  const PlannedCase& planned_;
  const PeerGroup& party_;
  DeviceSession& any_;
  PeerGroup sound_ = party_;
  std::string job_ = board_.name_job();
  Notice own_;
  std::vector<std::string> gaps_;
};

}  // namespace

std::vector<std::string> test_hosts(NoticeBoard& board, const PlannedCase& planned,
                                    const PeerGroup& party, DeviceSession& any) {
  return HostRounds(board, planned, party, any).run();
}

}  // namespace twinbench
