// Whether a card was tested with each peer that it could have.

#include <fmt/format.h>

#include <algorithm>

#include "platform/add_once.hpp"
#include "results/judge/pairs.hpp"
#include "results/model/case_views.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

constexpr const char* kLinks = "links between cards";

bool has_failed(const Heard& card) {
  return std::ranges::any_of(card.card.concerns,
                             [](const Concern& one) { return one.status <= Status::fail; });
}

// A card in another's slot has replaced it.
bool may_meet(const Judgement& judgement, const Heard& card, const Heard& other) {
  if (!is_card(card.record) || other.card.is_extra || other.was_only_read() ||
      card.record.pci.value_or(card.record.id) == other.record.pci.value_or(other.record.id))
    return false;
  return std::ranges::any_of(card.card.views, [&](std::size_t own) {
    return std::ranges::any_of(other.card.views, [&](std::size_t theirs) {
      return may_be_peers(judgement.devices[own].record(), judgement.devices[theirs].record());
    });
  });
}

void judge_card(Hearing& hearing, const Heard& card, const std::vector<Heard>& of_host) {
  std::set<std::pair<std::string_view, std::string_view>> done;  // by case and peer
  std::set<std::string_view> peers, passed_cases;
  std::map<std::string, std::string> waived;  // why each was skipped, which no rule needs
  std::vector<std::string> routes;
  bool knows_pairs = false;
  for (const RunResult* run : runs_of(hearing.judgement, card.card)) {
    if (!run->pairs) continue;
    knows_pairs = true;
    for (const Pair& pair : *run->pairs) {
      const bool passed = pair.verdict == CaseVerdict::pass;
      // OpenCL cannot join the devices of two platforms.
      if (passed || (pair.skip_cause == SkipCause::unbuilt && run->device.backend == "opencl") ||
          (pair.route == Route::host && pair.skip_cause == SkipCause::unsuited))
        done.insert({{pair.name, pair.hardware}, {workload_in(pair.name), pair.hardware}});
      if (pair.verdict == CaseVerdict::skipped && is_card(card.record) &&
          std::ranges::count(hearing.options.limits.required_cases, pair.name) == 0)
        waived.emplace(pair.name, pair.reason);
      if (!passed) continue;
      passed_cases.insert(pair.name);
      peers.insert(pair.hardware);
      add_once(routes, to_string(pair.route));
    }
  }
  for (const auto& [name, reason] : waived) {
    if (!passed_cases.contains(name))
      hearing.cannot_test(card, Claim::peer_links, name,
                          fmt::format("{} was skipped: {}.", name, reason));
  }
  bool has_peers = false;
  std::vector<std::string> cases, untried;
  for (const Heard& other : of_host) {
    if (!may_meet(hearing.judgement, card, other)) continue;
    has_peers = true;
    // What a failed card leaves untested says nothing against this one.
    for (const std::string& name : hearing.options.limits.required_cases) {
      if (!Limits::is_of_pairs(name) || done.contains({name, other.record.hardware}) ||
          has_failed(other))
        continue;
      add_once(cases, name);
      add_once(untried, other.record.id);
    }
  }
  if (knows_pairs && !untried.empty()) {
    hearing.leave_open(
        card, kLinks,
        {Claim::peer_links, Standing::open,
         fmt::format("It has not passed {} with {}.", list_of(cases, 3), list_of(untried, 8)),
         "Run twinbench accept on all cards of the host at once."});
  } else if (routes == std::vector{to_string(Route::driver)}) {
    hearing.cannot_test(
        card, Claim::peer_links, is_card(card.record) ? "direct links between cards" : "",
        fmt::format(
            "Every word that it sent to {} arrived, but OpenCL may have sent it through the host.",
            count_of(peers.size(), "peer")));
  } else if (!peers.empty()) {
    hearing.show(card, Claim::peer_links,
                 fmt::format("Every word that it sent to {} arrived, by the route {}.",
                             count_of(peers.size(), "peer"), list_of(routes, 4)));
  } else {
    hearing.cannot_test(card, Claim::peer_links, has_peers ? kLinks : "",
                        !has_peers    ? ""
                        : knows_pairs ? "No link of it was tested."
                                      : "The release that wrote these results did not test them.");
  }
}

// A host whose fabric is down passes every copy, by a slower way.
void judge_routes(Hearing& hearing, const Meetings& meetings) {
  // Of pairs over NVLink, of those that have the host's best rank, and of pairs over PCIe.
  using Count = std::array<std::size_t, 3>;
  std::map<std::pair<std::string, std::size_t>, std::map<Count, std::vector<const Meeting*>>> alike;
  for (const std::vector<Meeting>& of_host : meetings) {
    const Meeting& latest =
        *std::ranges::max_element(of_host, {}, [](const Meeting& one) { return one.seats.size(); });
    std::map<Route, std::size_t> by_route;
    std::map<std::string_view, std::size_t> by_rank;
    std::set<std::pair<std::string_view, std::string_view>> seen;
    for (const auto& [from, to, pair] : latest.pairs) {
      if (!seen.insert({from, to}).second) continue;
      ++by_route[pair->route];
      if (pair->route == Route::nvlink) ++by_rank[pair->distance];
    }
    const std::size_t cards = latest.seats.size();
    if (by_route.contains(Route::unknown) || by_route.contains(Route::driver) ||
        seen.size() < cards * (cards - 1))
      continue;
    const Count count = {by_route[Route::nvlink], by_rank.empty() ? 0 : by_rank.begin()->second,
                         by_route[Route::pcie]};
    alike[{latest.run().device.name, cards}][count].push_back(&latest);
  }
  const std::vector<Heard> cards = hearing.cards();
  for (const auto& [kind, by_count] : alike) {
    const auto& [usual, most] = *std::ranges::max_element(
        by_count, {}, [](auto& one) { return std::pair(one.second.size(), one.first); });
    for (auto odd = by_count.begin(); odd->first < usual; ++odd) {
      const std::string words = fmt::format(
          "Its host has {} over NVLink, {} of them of the best rank, and {} over PCIe, against {}, "
          "{} and {} in {}",
          count_of(odd->first[0], "pair"), odd->first[1], odd->first[2], usual[0], usual[1],
          usual[2], count_of(most.size(), "other host"));
      for (const Meeting* meeting : odd->second) {
        for (const auto& [hardware, seat] : meeting->seats) {
          if (seat.run == nullptr) continue;
          const Heard& card = cards[hearing.card_of[seat.view]];
          hearing.note(card, words);
          if (most.size() < 2) continue;
          hearing.leave_open(
              card, {},
              {Claim::peer_links, Standing::open, words + '.',
               "See nvidia-smi topo -m, the bridges, the fabric manager, the IOMMU and ACS. If it "
               "is meant to differ, judge it apart.",
               Subject::host});
        }
      }
    }
  }
}

// What a card sent to the others is in its own file alone.
void find_lost_files(Hearing& hearing, const Meeting& latest) {
  const std::string& host = latest.run().device.host;
  if (!hearing.options.accepting || hearing.options.thinned_hosts.contains(host)) return;
  for (const auto& [hardware, seat] : latest.seats) {
    if (seat.run != nullptr) continue;
    hearing.judgement.concerns.push_back(
        {.status = Status::missing,
         .host = host,
         .id = seat.id,
         .message = "Its peers were tested with it, and its own result of that run is not here.",
         .next = "Judge all the files of the host together."});
  }
}

}  // namespace

void judge_pair_coverage(Hearing& hearing, const Meetings& meetings) {
  std::map<std::string_view, std::vector<Heard>> by_host;
  for (const Heard& card : hearing.cards()) by_host[card.record.host].push_back(card);
  for (const auto& [host, cards] : by_host) {
    for (const Heard& card : cards) {
      if (!card.was_only_read()) judge_card(hearing, card, cards);
    }
  }
  for (const std::vector<Meeting>& of_host : meetings) find_lost_files(hearing, of_host.front());
  judge_routes(hearing, meetings);
}

}  // namespace twinbench
