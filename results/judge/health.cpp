// What a card's sensors hold against it. Reaching the power limit is health, and so is an old
// corrected error.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/compare/vitals.hpp"
#include "results/judge/steps.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

const std::map<HealthSign, std::pair<NextStep, const char*>> kRemedies = {
    {HealthSign::remap_failed,
     {NextStep::send_back, "Return the card: it can no longer set faulty memory aside."}},
    {HealthSign::ecc_uncorrected,
     {NextStep::reset,
      "Reset the card, which sets the faulty memory aside, and soak it with --duration 10m. If the "
      "errors come back, return it."}},
    {HealthSign::ecc_climbing,
     {NextStep::retest,
      "Soak it with --duration 10m. If the count goes on rising, return the card before the errors "
      "become uncorrectable."}},
    {HealthSign::xid,
     {NextStep::reset, "Reset the card and test it again. If the event comes back, return it."}},
    {HealthSign::remap_pending,
     {NextStep::reset, "Reset the card (nvidia-smi -r) or restart the host, then test it again."}},
    {HealthSign::power_brake,
     {NextStep::reseat,
      "The host asked the card to slow down. Reseat its power cables, check the supply, and run "
      "the same cases again."}},
    {HealthSign::hardware_slowdown,
     {NextStep::cool,
      "Heat or the power supply does this. Check the cooling and the cables, and run the same "
      "cases again."}},
    {HealthSign::thermal,
     {NextStep::cool,
      "Check the fans, the air flow and the heat sink, and run the same cases again."}},
    {HealthSign::link,
     {NextStep::reseat, "Reseat the card and any riser, or try another slot, then test it again."}},
    {HealthSign::link_below_maximum,
     {NextStep::reseat,
      "Reseat the card and any riser, then test it again. A slot that is wired with fewer lanes, "
      "or a virtual machine, may read like this with a sound card."}}};

Concern& add_sign(Judgement& judgement, const Card& card, HealthSign sign, std::string message) {
  Concern& concern =
      add_concern(judgement, Status::unhealthy, card.views[0], nullptr, std::move(message));
  concern.sign = sign;
  concern.step = kRemedies.at(sign).first;
  concern.next = kRemedies.at(sign).second;
  return concern;
}

// The counts start again from 0 when the driver does, so only rises are looked at.
void judge_corrected_errors(Judgement& judgement, const Card& card,
                            const std::vector<Vitals>& history) {
  constexpr std::size_t kMostRuns = 14;
  std::vector<std::uint64_t> counts;
  for (const Vitals& vitals : history) {
    if (vitals.ecc_corrected) counts.push_back(*vitals.ecc_corrected);
  }
  if (counts.size() > kMostRuns) counts.erase(counts.begin(), counts.end() - kMostRuns);
  std::size_t rises = 0;
  std::uint64_t added = 0;
  for (std::size_t at = 1; at < counts.size(); ++at) {
    if (counts[at] <= counts[at - 1]) continue;
    ++rises;
    added += counts[at] - counts[at - 1];
  }
  // Radiation gives a sound card a stray error now and then.
  const bool climbing = rises >= 3 || (rises == 2 && added >= 10) ||
                        (rises == 1 && added >= 100 && counts.back() > counts[counts.size() - 2]);
  if (!climbing) return;
  add_sign(
      judgement, card, HealthSign::ecc_climbing,
      fmt::format("Corrected ECC errors rose in {} of its last {}, by {} in all, and stand at {}.",
                  rises, count_of(counts.size(), "run"), format_count(added),
                  format_count(counts.back())));
}

void judge_memory(Judgement& judgement, const Card& card, const std::vector<Vitals>& history) {
  if (const Vitals* now = latest_with(history, &Vitals::remap_failed);
      now != nullptr && now->remap_failed == true) {
    add_sign(judgement, card, HealthSign::remap_failed,
             "It has failed to remap a faulty row of its memory.");
  }
  if (const Vitals* now = latest_with(history, &Vitals::ecc_uncorrected);
      now != nullptr && now->ecc_uncorrected > 0U) {
    add_sign(
        judgement, card, HealthSign::ecc_uncorrected,
        fmt::format("It counts {}, as of {}.",
                    count_of(*now->ecc_uncorrected, "uncorrected ECC error"), day_of(*now->run)));
  } else if (std::ranges::any_of(history,
                                 [](const Vitals& then) { return then.ecc_uncorrected > 0U; })) {
    judgement.notes.push_back(judgement.devices[card.views[0]].label +
                              " had uncorrected ECC errors before its counts were reset.");
  }
  judge_corrected_errors(judgement, card, history);
  if (const Vitals* now = latest_with(history, &Vitals::remap_pending);
      now != nullptr && now->remap_pending == true) {
    add_sign(judgement, card, HealthSign::remap_pending,
             "A faulty row of its memory stays in use until the card is reset.");
  }
}

void judge_xids(Judgement& judgement, const Card& card, const Vitals& latest) {
  std::vector<std::string> grave;
  for (const std::uint64_t xid : kGraveXids) {
    if (latest.xids.contains(xid)) grave.push_back(std::to_string(xid));
  }
  if (grave.empty()) return;
  add_sign(
      judgement, card, HealthSign::xid,
      fmt::format("The driver reported Xid {} on {}.", list_of(grave, 4), day_of(*latest.run)));
}

std::set<HealthSign> slowdowns_in(const Telemetry& sensors) {
  constexpr double kNearShutdownC = 5;
  std::set<HealthSign> signs;
  for (const std::string& reason : sensors.throttle_reasons) {
    if (reason == "thermal" || reason == "hardware-thermal") signs.insert(HealthSign::thermal);
    if (reason == "power-brake") signs.insert(HealthSign::power_brake);
  }
  if (sensors.temperature_c && sensors.shutdown_temperature_c > 0.0 &&
      *sensors.temperature_c >= *sensors.shutdown_temperature_c - kNearShutdownC) {
    signs.insert(HealthSign::thermal);
  }
  // The card sets this one together with either of the others.
  if (signs.empty() && std::ranges::count(sensors.throttle_reasons, "hardware-slowdown") > 0)
    signs.insert(HealthSign::hardware_slowdown);
  return signs;
}

// A slowdown shows only under load, so it stands until the same case runs without it.
void judge_slowdowns(Judgement& judgement, const Card& card, const Vitals& latest) {
  struct Seen {
    std::set<std::string> cases;
    std::string day;
    std::optional<double> hottest;
  };
  std::map<HealthSign, Seen> by_sign;
  const auto look = [&](const RunResult& run, const std::optional<Telemetry>& sensors,
                        const CaseResult* result) {
    if (!sensors) return;
    for (const HealthSign sign : slowdowns_in(*sensors)) {
      Seen& seen = by_sign[sign];
      if (result != nullptr) seen.cases.insert(result->name);
      seen.day = std::max(seen.day, day_of(run));
      seen.hottest = std::max(seen.hottest, sensors->temperature_c);
    }
  };
  for (const std::size_t view : card.views) {
    const DeviceRuns& device = judgement.devices[view];
    for (const auto& [run, result] : device.latest_of_each_case())
      look(*run, result->telemetry.reading(), result);
    if (device.latest().started == latest.run->started)
      look(device.latest(), device.latest().telemetry, nullptr);
  }
  for (const std::size_t view : card.views) {
    const RunResult& run = judgement.devices[view].latest();
    if (why_stopped(run)) by_sign.try_emplace(HealthSign::thermal, Seen{.day = day_of(run)});
  }
  for (const auto& [sign, seen] : by_sign) {
    add_sign(judgement, card, sign,
             fmt::format("{} on {}{}{}{}.",
                         sign == HealthSign::thermal       ? "It was too hot to run at full speed"
                         : sign == HealthSign::power_brake ? "A power brake slowed it down"
                                                           : "Its hardware slowed it down",
                         seen.day,
                         seen.hottest ? fmt::format(", at up to {:.0f} °C", *seen.hottest) : "",
                         seen.cases.empty() ? "" : ", in ",
                         list_of({seen.cases.begin(), seen.cases.end()}, 2)));
  }
}

// How many cards of one model have each width, or each generation.
using Tally = std::map<std::uint64_t, std::size_t>;
struct LinkCensus {
  Tally widths, generations;
};

// What most of the better twins have, if they are at least half of the twins; else 0.
std::uint64_t better_among(const Tally& tally, std::uint64_t own) {
  std::size_t all = 0, better = 0;
  std::uint64_t usual = 0;
  for (const auto& [value, count] : tally) {
    if (value > 0) all += count;
    if (value <= own) continue;
    better += count;
    if (usual == 0 || count > tally.at(usual)) usual = value;
  }
  return 2 * better + 1 >= all ? usual : 0;
}

void judge_link(Judgement& judgement, const Card& card, const Vitals& now,
                const std::vector<Vitals>& past, const LinkCensus& twins) {
  const PcieLink& link = *now.link;
  std::vector<std::string> against;
  const auto hold_against = [&](std::uint64_t width, std::uint64_t generation,
                                std::string_view whose) {
    if (link.width > 0 && width > link.width)
      against.push_back(fmt::format("x{} {}", width, whose));
    if (link.generation > 0 && generation > link.generation)
      against.push_back(fmt::format("generation {} {}", generation, whose));
  };
  // Hosts of one fleet may well be of different generations.
  const bool host_sets_generation = link.generation == link.max_generation;
  hold_against(better_among(twins.widths, link.width),
               host_sets_generation ? 0 : better_among(twins.generations, link.generation),
               "on its twins");
  PcieLink best;
  for (const Vitals& then : past) {
    if (!then.link || then.run->device.host != now.run->device.host ||
        then.run->device.pci != now.run->device.pci)
      continue;
    best.width = std::max(best.width, then.link->width);
    best.generation = std::max(best.generation, then.link->generation);
  }
  hold_against(best.width, best.generation, "in its earlier runs");
  const bool by_maximum_alone = against.empty();
  hold_against(link.max_width, link.max_generation, "as its maximum");
  if (against.empty()) return;

  std::string message = fmt::format("Under load its PCIe link is generation {} x{}, against {}.",
                                    link.generation, link.width, list_of(against, against.size()));
  const bool in_doubt = by_maximum_alone && link.carried_too_much();
  if (in_doubt)
    message +=
        fmt::format(" Yet it carried {}, more than such a link can, so the reading may be false.",
                    format_rate(link.measured_bytes_per_second, "B/s"));
  Concern& concern =
      add_sign(judgement, card,
               by_maximum_alone ? HealthSign::link_below_maximum : HealthSign::link, message);
  concern.in_doubt = in_doubt;
  if (in_doubt) concern.step = NextStep::retest;
}

}  // namespace

void judge_health(Judgement& judgement, const Baselines& baselines) {
  std::vector<std::vector<Vitals>> histories;
  std::map<std::string, LinkCensus> links;  // by the model's name
  for (const Card& card : judgement.cards) {
    const auto& history = histories.emplace_back(vitals_of(runs_of(judgement, card)));
    if (const Vitals* now = latest_with(history, &Vitals::link)) {
      ++links[now->run->device.name].widths[now->link->width];
      ++links[now->run->device.name].generations[now->link->generation];
    }
  }
  for (std::size_t index = 0; index < histories.size(); ++index) {
    const Card& card = judgement.cards[index];
    const std::vector<Vitals>& history = histories[index];
    if (history.empty()) continue;
    judge_memory(judgement, card, history);
    judge_xids(judgement, card, history.back());
    judge_slowdowns(judgement, card, history.back());
    const Vitals* now = latest_with(history, &Vitals::link);
    if (now == nullptr) continue;
    const DeviceRuns* baseline = baselines[card.views[0]];
    std::vector<Vitals> past =
        baseline != nullptr ? vitals_of(baseline->runs) : std::vector<Vitals>();
    past.insert(past.end(), history.begin(), history.end());
    judge_link(judgement, card, *now, past, links.at(now->run->device.name));
  }
}

}  // namespace twinbench
