#pragma once

#include <string>
#include <string_view>

#include "results/json/mapping.hpp"
#include "results/json/parser.hpp"
#include "results/model/result.hpp"

// The model as JSON, for files and for the workers' messages. What is written reads back the same.
// A RunResult stands for the file's "twinbench" object, which is all of it but `context`.
namespace twinbench {

// The keys that mark twinbench's other files, which may lie beside results.
inline constexpr const char* kRecordMark = "twinbench_check";
inline constexpr const char* kCaptureMark = "twinbench_capture";

void each_key(Is<DeviceRecord> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, id, host, backend, name);
  TWINBENCH_KEYS(kOptional, type, uuid, pci, pci_id, driver, platform, toolkit, hardware,
                 memory_bytes, max_buffer_bytes, cache_bytes, compute_units, max_group_size,
                 clock_mhz, fp64, watchdog, ecc, shares_host_memory, serial, vbios,
                 peak_bytes_per_second);
}

TWINBENCH_JSON(WrongValue, kOptional, where, expected, actual)
TWINBENCH_JSON(Evidence, kOptional, checked, wrong, first_wrong, first_index, last_index,
               flipped_bits, map, smallest_begin, smallest_end)

TWINBENCH_JSON(WrongInstruction, kOptional, instruction, operands, expected, got, lane)

void each_key(Is<Finding> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, message);
  TWINBENCH_KEYS(kOptional, cause, next, reproduce, evidence, units, multiprocessors, options,
                 true_bytes);
}

TWINBENCH_JSON(Telemetry, kOptional, sm_clock_mhz, max_sm_clock_mhz, memory_clock_mhz,
               temperature_c, power_w, power_limit_w, throttle_reasons, reads_throttling,
               ecc_corrected, ecc_uncorrected, pcie_generation, pcie_width, other_processes,
               memory_temperature_c, shutdown_temperature_c, default_power_limit_w,
               pcie_max_generation, pcie_max_width, pcie_replays, remapped_rows, remap_pending,
               remap_failed, xids, ecc_lifetime_corrected, ecc_lifetime_uncorrected,
               sram_uncorrected, sram_over_limit, retired_pages, repair_pending, inforom_corrupt,
               recovery_action, over_heat_limit_c, hottest_sensor, on_battery, virtualized,
               slot_width, pcie_errors, pcie_fatal_errors, nvlinks_up, nvlinks_down, nvlink_errors,
               nvlink_recoveries, sxids)
TWINBENCH_JSON(SoakInterval, kOptional, elapsed_s, iterations, failed_iterations, rate,
               temperature_c, throttled)
TWINBENCH_JSON(Soak, kOptional, work, wrong_values, timeline)
TWINBENCH_JSON(Limit, kOptional, ceiling, share, fits_in_cache)
TWINBENCH_JSON(Coverage, kOptional, memory_verified_bytes, operations_checked, multiprocessors_seen,
               busy_share, mean_power_w, instruction_classes)
TWINBENCH_JSON(LoadSteps, kOptional, begin_s, end_s, count)
TWINBENCH_JSON(Pause, kOptional, begin_s, end_s)
TWINBENCH_JSON(Bookmark, kOptional, halt, written, running, phase, power_w, soak_s, round, machine,
               boot, process, folder)
TWINBENCH_JSON(Resumption, kOptional, from, resumed, telemetry)

void each_key(Is<CaseResult> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, name, verdict);
  const bool required_of_a_pass = record.verdict == CaseVerdict::pass;
  TWINBENCH_KEYS(required_of_a_pass, input, answer, seconds);
  TWINBENCH_KEYS(kOptional, workload, revision, reason, cpu_seconds, throttled_samples, work, rate,
                 unit, timer, launch_bound, longest_launch_ms, iterations, failed_iterations,
                 memory_tested_bytes, findings, telemetry, soak, limit, mean_power_w);
}

void each_key(Is<Pair> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, name, to, hardware, verdict);
  TWINBENCH_KEYS(kOptional, route, distance, obstacles, reason, skip_cause, work, rate, best_rate,
                 iterations, findings);
}

void each_key(Is<HostPair> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, job, from, to, verdict);
  TWINBENCH_KEYS(kOptional, is_silent, reason, cards, rate, best_rate);
}

void each_key(Is<RunResult> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, format, verdict, started, device, cases);
  TWINBENCH_KEYS(kOptional, run_id, finished, version, command, seed, mode, timer,
                 memory_tested_share, telemetry, ceilings, findings, coverage, load_steps, pauses,
                 bookmark, resumptions, pairs, host_pairs, gaps);
}

// These add what may be unknown: a finding's "kind" and "shape", and a case's "skip_cause". Also a
// finding's instruction, and a case's details.
void after_reading(const Json& json, Finding& finding);
void after_reading(const Json& json, CaseResult& result);
void after_writing(Json& json, const Finding& finding);
void after_writing(Json& json, const CaseResult& result);

// No list of throttle reasons is no reading of them.
void after_reading(const Json& json, Telemetry& telemetry);

void to_json(Json& json, const Term& term);
void to_json(Json& json, const CaseTelemetry& telemetry);
void from_json(const Json& json, CaseTelemetry& telemetry);

inline constexpr std::uint64_t kMaxResultBytes = 256 << 20;

// A whole result file.
std::string serialize(const RunResult& run);
// Without `treat`, all but the rows is parsed: they only repeat the samples. Throws InputError with
// the cause, to which the caller adds the file's name.
RunResult parse_result(std::string_view text, Treat treat = nullptr);

}  // namespace twinbench
