// Pairs that failed or are slow, and whether they point at a link, a card or the host.

#include "results/judge/pairs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <ranges>

#include "platform/add_once.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

using Sent = Meeting::Sent;
using SlowPairs = std::map<const Pair*, double>;

// Whom the bad pairs of one meeting point at.
struct Suspects {
  std::set<std::string_view> cards;  // each is bad with all its peers, and some of those are sound
  bool host = false;                 // no link is sound, of several
};

Suspects find_suspects(const std::vector<Sent>& tested,
                       const std::function<bool(const Pair&)>& is_bad) {
  std::map<std::pair<std::string_view, std::string_view>, bool> links;
  for (const auto& [from, to, pair] : tested) links[std::minmax(from, to)] |= is_bad(*pair);
  if (std::ranges::all_of(links, [](auto& link) { return link.second; }))
    return {.host = links.size() > 1};
  std::map<std::string_view, std::vector<bool>> of_cards;
  for (const auto& [ends, bad] : links) {
    of_cards[ends.first].push_back(bad);
    of_cards[ends.second].push_back(bad);
  }
  Suspects found;
  for (const auto& [card, bad] : of_cards) {
    if (bad.size() > 1 && std::ranges::count(bad, false) == 0) found.cards.insert(card);
  }
  return found;
}

std::string route_words(Route route) {
  return route == Route::nvlink ? " over NVLink"
         : route == Route::pcie ? " over PCIe"
         : route == Route::host ? " through the host"
                                : "";
}

std::string tell_of(const Meeting& meeting, const std::vector<Sent>& bad, const SlowPairs& slow) {
  const auto way = [&](const Sent& sent) {
    return meeting.seats.at(sent.from).id + " to " + sent.pair->to;
  };
  const Pair& first = *bad[0].pair;
  const std::string seen =
      slow.contains(&first)
          ? fmt::format("{}, against {} for pairs like it", format_rate(*first.rate, "B/s"),
                        format_rate(slow.at(&first), "B/s"))
          : to_string(first.verdict) +
                (first.findings.empty() ? "" : ": " + first.findings[0].message);
  std::vector<std::string> ways;
  for (const Sent& sent : bad) add_once(ways, way(sent));
  ways.erase(ways.begin());
  return as_sentence(fmt::format("{} from {}{}: {}", first.name, way(bad[0]),
                                 route_words(first.route), seen)) +
         (ways.empty() ? "" : " Likewise from " + list_of(ways, 6) + '.');
}

std::string advice_for(Subject subject, const std::vector<Sent>& bad) {
  const auto meets = [&](Obstacle obstacle) {
    return std::ranges::any_of(bad, [&](const Sent& sent) {
      return std::ranges::count(sent.pair->obstacles, obstacle) > 0;
    });
  };
  std::string next;
  if (meets(Obstacle::iommu))
    next +=
        "An IOMMU translates these cards' addresses, which can spoil or slow their copies: first "
        "boot with iommu=pt. ";
  if (meets(Obstacle::acs))
    next +=
        "A PCIe bridge has ACS on, which can slow or hang their copies: first switch it off in the "
        "firmware. ";
  if (next.empty() && bad[0].pair->route == Route::pcie)
    next =
        "Rule out the IOMMU, and ACS on the PCIe bridges, which twinbench can read only as root. ";
  if (subject == Subject::card)
    return next +
           "Reseat the card or move it to another slot. If the trouble follows it, return it.";
  if (subject == Subject::pair)
    return next +
           "Reseat both cards, and their bridge or risers. Then swap one with another card: if the "
           "trouble follows it, it is that card's.";
  return next +
         "Look at what its cards share: the switches and their manager, the firmware's settings "
         "and the driver.";
}

// One for each card that `bad` points at: both ends of a link, unless one is singled out.
void raise_concerns(Hearing& hearing, const Meeting& meeting, const Suspects& suspects,
                    std::vector<Sent> bad, const SlowPairs& slow) {
  const auto status_of = [&](const Sent& sent) {
    return slow.contains(sent.pair) ? Status::slow : as_status(sent.pair->verdict);
  };
  std::ranges::stable_sort(bad, {}, status_of);
  std::map<std::string_view, std::vector<Sent>> by_card;
  for (const Sent& sent : bad) {
    const bool is_settled = suspects.cards.contains(sent.from) || suspects.cards.contains(sent.to);
    for (const std::string_view end : {sent.from, sent.to}) {
      if (!is_settled || suspects.cards.contains(end)) by_card[end].push_back(sent);
    }
  }
  for (const auto& [hardware, own] : by_card) {
    const Meeting::Seat& seat = meeting.seats.at(hardware);
    const Subject subject = suspects.host                       ? Subject::host
                            : suspects.cards.contains(hardware) ? Subject::card
                                                                : Subject::pair;
    const std::string message =
        (subject == Subject::card
             ? "It has trouble with each of its peers, and others have none among themselves. "
             : "") +
        tell_of(meeting, own, slow);
    if (seat.run == nullptr) {
      if (subject != Subject::card) continue;  // the other end has it
      hearing.judgement.concerns.push_back(
          {.status = Status::missing,
           .host = meeting.run().device.host,
           .id = seat.id,
           .message = message,
           .next = "Its own results are not here. Once it is replaced, test the host again.",
           .claim = Claim::peer_links,
           .subject = Subject::card});
      continue;
    }
    Concern& concern =
        hearing.refute(Claim::peer_links, status_of(own[0]), seat.view, {seat.run}, message);
    concern.pair = own[0].pair;
    concern.subject = subject;
    concern.step = NextStep::reseat;
    concern.next = advice_for(subject, own);
    if (concern.status == Status::slow &&
        seat.run->telemetry.value_or(Telemetry()).other_processes > 0U)
      concern.explanation = Explanation::other_processes;
  }
}

// As with a case, a later pass clears one failure, but not two, nor a wrong answer under `accept`.
// Where either card has left the results, a pass of the sender with the others will do.
bool is_cleared(const Hearing& hearing, const std::vector<Meeting>& of_host, const Meeting& meeting,
                const Sent& failed) {
  const bool is_gone = meeting.seats.at(failed.to).run == nullptr;
  const RunResult& run = *meeting.seats.at(failed.from).run;
  bool has_passed = false;
  for (const Meeting& other : of_host) {
    for (const Sent& sent : other.pairs) {
      if (&other == &meeting || sent.from != failed.from || sent.pair->name != failed.pair->name)
        continue;
      if (sent.to == failed.to && is_failure(sent.pair->verdict) && !is_gone) return false;
      const RunResult& later = *other.seats.at(sent.from).run;
      has_passed |= (sent.to == failed.to || is_gone) && sent.pair->verdict == CaseVerdict::pass &&
                    start_time(run) > 0 && start_time(later) > start_time(run) &&
                    (run.mode != "soak" || later.mode == "soak") &&
                    sent.pair->work >= failed.pair->work / 2;
    }
  }
  return has_passed && (is_gone || !hearing.options.accepting ||
                        !is_wrong_answer(as_status(failed.pair->verdict)));
}

// But for those of a card that fails by itself, which has explained them.
std::vector<Sent> telling_pairs(const Meeting& meeting) {
  const auto fails_alone = [&](std::string_view hardware) {
    const RunResult* run = meeting.seats.at(hardware).run;
    return run != nullptr && has_failure(*run);
  };
  std::vector<Sent> pairs = meeting.pairs;
  std::erase_if(pairs, [&](const Sent& sent) {
    return sent.pair->verdict == CaseVerdict::skipped || fails_alone(sent.from) ||
           fails_alone(sent.to);
  });
  return pairs;
}

bool has_failed(const Pair& pair) {
  return is_failure(pair.verdict);
}

void judge_meeting(Hearing& hearing, const std::vector<Meeting>& of_host, const Meeting& meeting,
                   const SlowPairs& slow) {
  const std::vector<Sent> tested = telling_pairs(meeting);
  std::vector<Sent> failed, slower;
  for (const Sent& sent : tested) {
    if (slow.contains(sent.pair)) slower.push_back(sent);
    if (!has_failed(*sent.pair)) continue;
    for (const std::string_view end : {sent.from, sent.to})
      hearing.of_failed_pairs.insert(meeting.seats.at(end).run);
    if (!is_cleared(hearing, of_host, meeting, sent)) failed.push_back(sent);
  }
  if (!failed.empty()) {
    Suspects suspects = find_suspects(tested, has_failed);
    // Two cards cannot tell by themselves, as when a failure is reproduced.
    for (std::size_t at = 0; meeting.seats.size() == 2 && at < of_host.size(); ++at)
      suspects.cards.merge(find_suspects(telling_pairs(of_host[at]), has_failed).cards);
    raise_concerns(hearing, meeting, suspects, failed, {});
  }
  if (!slower.empty())
    raise_concerns(hearing, meeting,
                   find_suspects(tested, [&](const Pair& pair) { return slow.contains(&pair); }),
                   slower, slow);
}

// A receiver's file says that it failed, and the sender's, which shows how, is not here.
void judge_hearsay(Hearing& hearing, std::size_t view) {
  static const Pair kUnseen;
  for (const RunResult* run : hearing.judgement.devices[view].runs | std::views::reverse) {
    const auto told = std::ranges::find(run->findings, FindingKind::pair, &Finding::kind);
    if (told == run->findings.end() || !hearing.of_failed_pairs.insert(run).second) continue;
    if (std::ranges::any_of(hearing.judgement.devices[view].runs, [&](const RunResult* later) {
          return start_time(*later) > start_time(*run) && later->pairs && !later->pairs->empty() &&
                 judged_verdict(*later) == RunVerdict::pass;
        }))
      continue;
    Concern& concern = hearing.refute(Claim::peer_links, Status::fail, view, {run}, told->message);
    concern.pair = &kUnseen;
    concern.subject = Subject::pair;
    concern.next = told->next;
  }
}

PairGrid grid_of(const Meeting& meeting, const SlowPairs& slow) {
  PairGrid grid{meeting.run().device.host, meeting.pairs[0].pair->name};
  std::set<std::string_view> met;
  for (const Sent& sent : meeting.pairs) met.insert({sent.from, sent.to});
  std::vector<std::string_view> order(met.begin(), met.end());
  std::ranges::sort(order, {}, [&](std::string_view hardware) {
    const std::string& id = meeting.seats.at(hardware).id;
    return std::pair(id.size(), id);
  });
  for (const std::string_view hardware : order) grid.ids.push_back(meeting.seats.at(hardware).id);
  grid.cells.assign(order.size(), std::vector<PairGrid::Cell>(order.size()));
  for (const auto& [from, to, pair] : meeting.pairs) {
    auto& cell = grid.cells[std::ranges::find(order, from) - order.begin()]
                           [std::ranges::find(order, to) - order.begin()];
    cell.status =
        std::min(cell.status, slow.contains(pair) ? Status::slow : as_status(pair->verdict));
    cell.route = std::max(cell.route, pair->route);
    if (pair->name == grid.name) cell.rate = pair->rate;
    grid.has_trouble |= is_trouble(cell.status);
  }
  return grid;
}

}  // namespace

void judge_pairs(Hearing& hearing) {
  const Meetings meetings = meetings_of(hearing.judgement.devices);
  const SlowPairs slow = find_slow_pairs(meetings);
  std::vector<PairGrid>& grids = hearing.judgement.pair_grids;
  for (const std::vector<Meeting>& of_host : meetings) {
    for (const Meeting& meeting : of_host) judge_meeting(hearing, of_host, meeting, slow);
    grids.push_back(grid_of(of_host.front(), slow));
  }
  judge_host_pairs(hearing);
  for (std::size_t view = 0; view < hearing.judgement.devices.size(); ++view)
    judge_hearsay(hearing, view);
  std::ranges::stable_partition(grids, &PairGrid::has_trouble);
  judge_pair_coverage(hearing, meetings);
}

}  // namespace twinbench
