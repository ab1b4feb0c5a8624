#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/protocol.hpp"
#include "results/json/json.hpp"

// The protocol's messages as JSON. Both ends are the same program, so every member is always there:
// a member that is added to a message is added here too.

template <class T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(json& to, const std::optional<T>& value) {
    to = value ? json(*value) : json();
  }
  static void from_json(const json& from, std::optional<T>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<T>());
  }
};

namespace twinbench {

// Paths travel as lists of bytes, since they need not be UTF-8, as a JSON string must.
inline void to_json(Json& json, const Selection& selection) {
  const auto bytes = [](const std::string& text) { return std::vector(text.begin(), text.end()); };
  json = {{"workloads", selection.workloads}, {"options", Json::object()},
          {"seed", selection.seed},           {"scratch", bytes(selection.scratch)},
          {"soak", selection.soak},           {"quick", selection.quick},
          {"cases", selection.cases}};
  for (const auto& [flag, value] : selection.options) json["options"][flag] = bytes(value);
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
}

template <Spelled Enum>
void from_json(const Json& json, Enum& value) {
  value = from_spelling<Enum>(json.get<std::string>()).value();
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceAddress, backend, index, listed, name, platform, uuid, pci,
                                   alike, place, memory_sharers)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Effort, slice_seconds, max_seconds, least_repetitions,
                                   most_repetitions, budget_seconds, stop_when_stable, diagnose,
                                   stepped)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseOrder, device, selection, name, effort, share, background)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SensorOrder, uuid, pci, in_full)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SensorReading, at, telemetry, instant_power_w, free_memory,
                                   processes, serial, vbios, driver)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkDone, verified_bytes, operations, busy_seconds)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WrongAnswer, seen, iteration, second_reading, echo_changed,
                                   reruns, failed_reruns, reruns_in_place, reruns_elsewhere,
                                   upload_damaged, halves_pass)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Trouble, kind, text, launch_seconds, passing_slice_seconds)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Excuse, cause, reason)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Times, seconds, cpu_seconds, throttled_samples, ended_at)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseFacts, device_opened, wrong, troubles, excuse, times,
                                   right_untimed, timer_lie, bytes_past_cache,
                                   peak_bytes_per_second, new_ecc_corrected, new_ecc_uncorrected,
                                   passed_alone, groups_by_multiprocessor)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseReport, result, facts, parts, iteration_seconds,
                                   ceiling_work, units, wrong_values, worker_sound, done,
                                   timed_busy_share, load_steps)

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Absence, source, reason, fix, gravity, hidden_by_user)

}  // namespace twinbench
