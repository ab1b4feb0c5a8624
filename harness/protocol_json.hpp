#pragma once

#include <string>
#include <vector>

#include "harness/protocol.hpp"
#include "results/json/json.hpp"

// The protocol's messages as JSON. Both ends are the same program, so every member is always there:
// a member that is added to a message is added here too.
namespace twinbench {

// Paths travel as lists of bytes, since they need not be UTF-8, as a JSON string must.
inline void to_json(Json& json, const Selection& selection) {
  const auto bytes = [](const std::string& text) { return std::vector(text.begin(), text.end()); };
  json = {{"workloads", selection.workloads}, {"options", Json::object()},
          {"seed", selection.seed},           {"scratch", bytes(selection.scratch)},
          {"soak", selection.soak},           {"quick", selection.quick},
          {"cases", selection.cases}};
  for (const auto& [flag, value] : selection.options) json["options"][flag] = bytes(value);
  if (const auto& hosts = selection.gathering) {
    json["gathering"] = {hosts->ranks.first, hosts->ranks.all, bytes(hosts->invitation),
                         hosts->patience_seconds};
  }
}

inline void from_json(const Json& json, Selection& selection) {
  const auto text = [](const std::vector<char>& bytes) {
    return std::string(bytes.begin(), bytes.end());
  };
  selection = {json.at("workloads"), {},
               json.at("seed"),      text(json.at("scratch")),
               json.at("soak"),      json.at("quick"),
               json.at("cases")};
  for (const auto& option : json.at("options").items()) {
    selection.options[option.key()] = text(option.value());
  }
  if (const Json hosts = json.value("gathering", Json()); !hosts.is_null())
    selection.gathering = {{hosts[0], hosts[1]}, text(hosts[2]), hosts[3]};
}

TWINBENCH_JSON(Range, kRequired, begin, end)
TWINBENCH_JSON(DeviceAddress, kRequired, backend, index, listed, name, platform, uuid, pci, alike,
               place, memory_sharers)
TWINBENCH_JSON(Effort, kRequired, slice_seconds, max_seconds, least_repetitions, most_repetitions,
               budget_seconds, stop_when_stable, diagnose, stepped)
TWINBENCH_JSON(CaseOrder, kRequired, device, selection, name, effort, share, background, peers,
               keeps_peers)
TWINBENCH_JSON(SensorOrder, kRequired, uuid, pci, in_full)
TWINBENCH_JSON(SensorReading, kRequired, at, telemetry, instant_power_w, free_memory, processes,
               serial, vbios, driver, pci_id)
TWINBENCH_JSON(CardIdentity, kRequired, name, uuid, pci, ecc, is_nvidia)
TWINBENCH_JSON(SurveyedCard, kRequired, identity, reading)
TWINBENCH_JSON(UnreadCards, kRequired, silent, out_of_reach)
TWINBENCH_JSON(Survey, kRequired, cards, unread, failure)
TWINBENCH_JSON(WorkDone, kRequired, verified_bytes, operations, busy_seconds)

TWINBENCH_JSON(WrongAnswer, kRequired, seen, iteration, second_reading, echo_changed, reruns,
               failed_reruns, reruns_in_place, reruns_elsewhere, upload_damaged, halves_pass)
TWINBENCH_JSON(Trouble, kRequired, kind, text, launch_seconds, passing_slice_seconds)
TWINBENCH_JSON(Excuse, kRequired, cause, reason)
TWINBENCH_JSON(Times, kRequired, seconds, cpu_seconds, throttled_samples, ended_at)
TWINBENCH_JSON(CaseFacts, kRequired, device_opened, wrong, troubles, excuse, times, right_untimed,
               timer_lie, bytes_past_cache, peak_bytes_per_second, new_ecc_corrected,
               new_ecc_uncorrected, passed_alone, groups_by_multiprocessor)
TWINBENCH_JSON(CaseReport, kRequired, result, facts, parts, iteration_seconds, ceiling_work, units,
               wrong_values, worker_sound, done, timed_busy_share, load_steps, routes)

TWINBENCH_JSON(Absence, kRequired, source, reason, fix, gravity, hidden_by_user)

}  // namespace twinbench
