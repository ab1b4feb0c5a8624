// Sums over the cards of two hosts, and which host the bad ones point at.

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "platform/add_once.hpp"
#include "results/judge/pairs.hpp"
#include "results/statistics.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

using HostName = std::string_view;

// Two hosts, by what both of them saw.
struct HostLink {
  Status status = Status::pass;
  const HostPair* telling = nullptr;
  std::optional<double> best_rate;
  double usual_rate = 0;  // if it is slow
};

struct HostJob {
  double started = 0;
  std::map<std::pair<HostName, HostName>, const HostPair*> reports;  // by `from` and `to`
  std::map<HostName, std::map<std::size_t, const RunResult*>> runs;  // of each host, by view
  std::map<HostName, std::map<HostName, HostLink>> links;            // each under both of its hosts
};

// The oldest first.
std::vector<HostJob> host_jobs_of(const Judgement& judgement) {
  std::map<std::string_view, HostJob> by_name;
  for (std::size_t view = 0; view < judgement.devices.size(); ++view) {
    for (const RunResult* run : judgement.devices[view].runs) {
      for (const HostPair& pair : run->host_pairs) {
        HostJob& job = by_name[pair.job];
        job.started = std::max(job.started, start_time(*run));
        job.reports[{pair.from, pair.to}] = &pair;
        job.runs[run->device.host][view] = run;
      }
    }
  }
  std::vector<HostJob> jobs;
  for (auto& [name, job] : by_name) jobs.push_back(std::move(job));
  std::ranges::stable_sort(jobs, {}, &HostJob::started);
  return jobs;
}

// One that found two or more silent, and met none, was itself late or cut off from the folder.
bool was_alone(const HostJob& job, HostName host) {
  std::size_t silent = 0;
  for (auto own = job.reports.lower_bound({host, ""});
       own != job.reports.end() && own->first.first == host; ++own, ++silent) {
    if (!own->second->is_silent) return false;
  }
  return silent >= 2;
}

// A host that waits for one which has skipped its part fails through no fault of their link.
Status status_of_both(const HostPair& one, const HostPair& other) {
  if (one.verdict == CaseVerdict::skipped || other.verdict == CaseVerdict::skipped)
    return is_wrong_answer(as_status(one.verdict)) ? Status::wrong : Status::skipped;
  return one.is_silent ? Status::silent : as_status(one.verdict);
}

void link_hosts(HostJob& job) {
  constexpr double kLeastShare = 0.7;
  std::map<std::uint64_t, std::map<std::pair<HostName, HostName>, double>> rates;  // by the cards
  for (const auto& [ends, pair] : job.reports) {
    if (pair->to.empty()) continue;
    const auto back = job.reports.find({pair->to, pair->from});
    const bool is_alone = was_alone(job, pair->from);
    const Status status =
        is_alone || was_alone(job, pair->to)
            ? Status::skipped
            : status_of_both(*pair, back == job.reports.end() ? *pair : *back->second);
    HostLink link = job.links[pair->from][pair->to];
    if (link.telling == nullptr || status < link.status ||
        (status == link.status && (is_alone || pair->verdict == CaseVerdict::skipped)))
      link = {status, pair, link.best_rate};
    link.best_rate = std::max(link.best_rate, pair->best_rate);
    job.links[pair->from][pair->to] = job.links[pair->to][pair->from] = link;
    if (pair->rate) rates[pair->cards][std::minmax(ends.first, ends.second)] = *pair->rate;
  }
  for (const auto& [cards, by_link] : rates) {
    std::vector<double> all;
    for (const auto& [ends, rate] : by_link) all.push_back(rate);
    // Among few hosts, a slow one is in most of the pairs.
    const double usual = all.size() <= 6 ? std::ranges::max(all) : median(all);
    for (const auto& [ends, rate] : by_link) {
      HostLink& link = job.links[ends.first][ends.second];
      if (link.status != Status::pass || link.best_rate.value_or(rate) >= kLeastShare * usual)
        continue;
      link.status = Status::slow;
      link.usual_rate = usual;
      job.links[ends.second][ends.first] = link;
    }
  }
}

bool is_bad(const HostLink& link) {
  return link.status < Status::pass && link.status != Status::silent;
}

bool is_right(const HostLink& link) {
  return link.status == Status::pass || link.status == Status::slow;
}

// It has this kind of trouble, slowness or failure, with two or more, each of which has less of it
// and is free of it with another.
bool is_singled_out(const HostJob& job, HostName host, bool as_slow) {
  const auto count = [&](HostName one, auto holds) {
    return std::ranges::count_if(job.links.at(one),
                                 [&](const auto& link) { return holds(link.second); });
  };
  const auto has_it = [&](const HostLink& link) {
    return is_bad(link) && (link.status == Status::slow) == as_slow;
  };
  const auto is_free = [&](const HostLink& link) { return is_right(link) && !has_it(link); };
  return std::ranges::count_if(job.links.at(host), [&](const auto& link) {
           return has_it(link.second) && count(link.first, is_free) > 0 &&
                  count(link.first, has_it) < count(host, has_it);
         }) >= 2;
}

std::string tell_of(const HostLink& link) {
  const HostPair& pair = *link.telling;
  const std::string seen =
      link.status == Status::slow
          ? fmt::format("{}, against {} for other pairs", format_rate(pair.rate.value_or(0), "B/s"),
                        format_rate(link.usual_rate, "B/s"))
          : fmt::format("{} on {}: {}", to_string(pair.verdict), pair.from, pair.reason);
  return as_sentence(fmt::format("The sum over {} is {}{}",
                                 pair.to.empty() ? "all hosts" : pair.from + " and " + pair.to,
                                 link.status == Status::slow ? "slow: " : "", seen));
}

class HostJudge {
 public:
  HostJudge(Hearing& hearing, const std::vector<HostJob>& jobs, const HostJob& job)
      : hearing_(hearing), jobs_(jobs), job_(job) {}

  void judge_link_ends() {
    for (const auto& [host, links] : job_.links) {
      for (const bool as_slow : {false, true}) {
        if (is_singled_out(job_, host, as_slow)) guilty_.insert({host, as_slow});
      }
      for (const auto& [other, link] : links) any_passed_ |= is_right(link);
    }
    for (const auto& [host, links] : job_.links) judge_host(host, links);
  }

  // It is tried only once every pair has passed.
  void judge_whole() {
    std::vector<double> of_pairs, of_all;
    for (const auto& [ends, pair] : job_.reports) {
      if (pair->rate) (pair->to.empty() ? of_all : of_pairs).push_back(*pair->rate);
      if (!pair->to.empty() || !is_failure(pair->verdict)) continue;
      const HostLink link{as_status(pair->verdict), pair};
      refute(pair->from, link.status, Subject::host, !is_wrong_answer(link.status),
             tell_of(link) + " Each pair of hosts passed.",
             "Look at the switches between the hosts, and run it again on each half of them.");
    }
    if (of_pairs.empty() || &job_ != &jobs_.back()) return;
    hearing_.judgement.notes.push_back(fmt::format(
        "Across hosts, a sum over two runs at {} for each card{}.",
        format_rate(median(of_pairs), "B/s"),
        of_all.empty() ? "" : ", and over all at " + format_rate(median(of_all), "B/s")));
  }

 private:
  bool is_guilty(HostName host, const HostLink& link) const {
    return guilty_.contains({host, link.status == Status::slow});
  }

  // Where both ends are guilty, a host answers for its links with innocent ones, if it has any.
  bool answers_for(HostName host, HostName other) const {
    const auto& links = job_.links.at(host);
    const HostLink& link = links.at(other);
    if (!is_bad(link) || !is_guilty(other, link)) return is_bad(link);
    return is_guilty(host, link) && std::ranges::none_of(links, [&](const auto& one) {
             return is_bad(one.second) && is_guilty(host, one.second) &&
                    !is_guilty(one.first, one.second);
           });
  }

  void judge_host(HostName host, const std::map<HostName, HostLink>& links) {
    std::vector<std::string> troubled, sound;
    const HostLink *gravest = nullptr, *lacking = nullptr;
    for (const auto& [other, link] : links) {
      if (is_bad(link) && job_.runs.contains(host)) {
        for (const auto& [view, run] : job_.runs.at(host)) hearing_.of_failed_pairs.insert(run);
      }
      if (link.status == Status::pass) sound.emplace_back(other);
      if (link.status == Status::silent
              ? link.telling->to == host
              : link.status == Status::skipped && link.telling->from == host)
        lacking = &link;
      if (!answers_for(host, other)) continue;
      troubled.emplace_back(other);
      if (gravest == nullptr || link.status < gravest->status) gravest = &link;
    }
    if (gravest != nullptr) {
      blame(host, in_own_words(host, *gravest), troubled);
    } else if (lacking != nullptr && lacking->status == Status::silent) {
      // It may be known only by its rank, so its partner's next job counts too.
      if (is_cleared(lacking->telling->from, Status::silent)) return;
      tell_of_absent(host, Status::silent,
                     as_sentence(fmt::format("It is missing from the sums across hosts: {}",
                                             lacking->telling->reason)));
    } else if (&job_ == &jobs_.back()) {
      for (const Heard& card : cards_of(host)) rule_on(card, lacking, sound);
      // A host judges its own files alone, and lacks all others'.
      if (job_.runs.size() > 1 && !job_.runs.contains(host) && !sound.empty()) {
        tell_of_absent(host, Status::missing,
                       "It took part in the sums across hosts, but its results are not here.");
      }
    }
  }

  static HostName other_end(HostName host, const HostLink& link) {
    return link.telling->from == host ? link.telling->to : link.telling->from;
  }

  // Its partner sees only that it has gone.
  HostLink in_own_words(HostName host, HostLink link) const {
    const auto own = job_.reports.find({host, other_end(host, link)});
    if (own != job_.reports.end() && as_status(own->second->verdict) == link.status)
      link.telling = own->second;
    return link;
  }

  void blame(HostName host, const HostLink& link, const std::vector<std::string>& troubled) {
    if (is_guilty(host, link)) {
      return refute(host, link.status, Subject::host, false,
                    fmt::format("It has trouble with {}, which are sound with others. {}",
                                list_of(troubled, 4), tell_of(link)),
                    "Look at its network cards, their cables and their ports on the switch.");
    }
    // Hosts may lie far apart in their network.
    if (link.status == Status::slow) return add_once(hearing_.judgement.notes, tell_of(link));
    const bool is_everywhere = !any_passed_ && job_.links.size() > 2;
    if (!job_.runs.contains(host)) return;  // the other end has it
    refute(host, link.status, is_everywhere ? Subject::host : Subject::pair,
           !any_passed_ && !is_wrong_answer(link.status), tell_of(link),
           any_passed_
               ? "Look at both hosts' cables and ports, and run it again on the two."
               : fmt::format("No two hosts passed, so look at the network and NCCL's settings "
                             "first: NCCL_DEBUG=INFO tells which interface it takes.{}",
                             is_everywhere ? "" : " Three hosts or more can single one out."),
           any_passed_ ? other_end(host, link) : "");
  }

  void rule_on(const Heard& card, const HostLink* lacking, const std::vector<std::string>& sound) {
    if (lacking != nullptr && lacking->telling->is_silent) {
      hearing_.leave_open(
          card, "links between hosts",
          {Claim::peer_links, Standing::open, "It met no other host of its job.",
           "Start all hosts at once, with one --out that they share.", Subject::host});
    } else if (lacking != nullptr) {
      hearing_.leave_open(
          card, "links between hosts",
          {Claim::peer_links, Standing::open,
           as_sentence("A sum across hosts was skipped: " + lacking->telling->reason),
           "Mend that, and run it again.", Subject::host});
    } else if (!sound.empty()) {
      hearing_.show(card, Claim::peer_links,
                    fmt::format("Every word of its sums with {} was right.", list_of(sound, 4)));
    }
  }

  std::vector<Heard> cards_of(HostName host) const {
    std::vector<Heard> cards;
    if (!job_.runs.contains(host)) return cards;
    for (const auto& [view, run] : job_.runs.at(host)) {
      const std::size_t at = hearing_.card_of[view];
      cards.push_back({hearing_.judgement.cards[at], run->device, hearing_.sittings[at]});
    }
    return cards;
  }

  // By a later job in which its sums were right with all that it met: with two, if it had met two,
  // and with the `partner` of a bad pair.
  bool is_cleared(HostName host, Status status, HostName partner = "") const {
    if (hearing_.options.accepting && is_wrong_answer(status)) return false;
    return std::ranges::any_of(jobs_, [&](const HostJob& later) {
      const auto own = later.links.find(host);
      if (job_.started <= 0 || later.started <= job_.started || own == later.links.end())
        return false;
      const auto& met = own->second;
      const auto before = job_.links.find(host);
      return (met.size() > 1 || before == job_.links.end() || before->second.size() == 1) &&
             (partner.empty() || met.contains(partner)) &&
             std::ranges::all_of(met, [](auto& link) { return is_right(link.second); }) &&
             !(status == Status::slow && is_singled_out(later, host, true));
    });
  }

  void tell_of_absent(HostName host, Status status, const std::string& message) {
    if (is_cleared(host, status) || hearing_.options.thinned_hosts.contains(std::string(host)))
      return;
    hearing_.judgement.concerns.push_back(
        {.status = status == Status::silent ? status : Status::missing,
         .host = std::string(host),
         .message = message,
         .next = status == Status::silent
                     ? "See its log, and that it can write to the shared folder."
                     : "Judge the files of all hosts together.",
         .claim = Claim::peer_links});
  }

  void refute(HostName host, Status status, Subject subject, bool is_doubt,
              const std::string& message, const std::string& next, HostName partner = "") {
    static const Pair kOfHosts;
    if (!job_.runs.contains(host)) return tell_of_absent(host, status, message);
    for (const auto& [view, run] : job_.runs.at(host)) {
      hearing_.of_failed_pairs.insert(run);
      if (is_cleared(host, status, partner)) continue;
      Concern& concern = hearing_.refute(Claim::peer_links, status, view, {run}, message);
      concern.pair = &kOfHosts;
      concern.subject = subject;
      concern.next = next;
      if (is_doubt) concern.explanation = Explanation::unconfirmed;
    }
  }

  Hearing& hearing_;
  const std::vector<HostJob>& jobs_;
  const HostJob& job_;
  std::set<std::pair<HostName, bool>> guilty_;  // and whether of slowness
  bool any_passed_ = false;
};

}  // namespace

void judge_host_pairs(Hearing& hearing) {
  std::vector<HostJob> jobs = host_jobs_of(hearing.judgement);
  std::ranges::for_each(jobs, link_hosts);
  for (const HostJob& job : jobs) {
    HostJudge judge(hearing, jobs, job);
    judge.judge_link_ends();
    judge.judge_whole();
  }
}

}  // namespace twinbench
