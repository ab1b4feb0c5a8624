#include "results/inquiry/record_json.hpp"

#include <algorithm>
#include <set>
#include <sstream>

#include "results/inquiry/facts_json.hpp"
#include "results/inquiry/sealed_file.hpp"
#include "results/json/json.hpp"

namespace twinbench::watch {

void each_key(Is<KernelUse> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, name, launches, longest_seconds, has_atomics);
  TWINBENCH_KEYS(kOptional, reads_clock, has_local_memory);
}

void each_key(Is<Run> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, device, sanitizer, setup, ending, ending_text, output, seconds,
                 peak_memory_bytes, launches, results, questions, answers, unfinished_kernel,
                 queued, awaits_host, opened_device, overridden, kernels, steps, incidents, gaps);
  TWINBENCH_KEYS(kOptional, aborted, ended_in_driver, read_input, overlaps);
}

void each_key(Is<Finding> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, kind, kernel, device, message, evidence, next, accuses_code, simulated);
  TWINBENCH_KEYS(kOptional, launch, stack, values, chance, multiprocessors);
}

TWINBENCH_JSON(KernelOnDevice, kRequired, device, repeats, distinct_answers, judged_repeats,
               differing_repeats, seconds_each)
TWINBENCH_JSON(ReplayedKernel, kRequired, name, repeats, distinct_answers, judged, reason, devices,
               placed)

void each_key(Is<Answer> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, conclusion, device, message, next, findings, doubts, notes,
                 not_examined);
  TWINBENCH_KEYS(kOptional, ignored, kernels);
}

void each_key(Is<Bench> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, id, host, backend, name, driver, watchdog_seconds);
  TWINBENCH_KEYS(kOptional, compute_units);
}

TWINBENCH_JSON(Doubt, kRequired, device, message, next)
TWINBENCH_JSON(Trial, kOptional, device, verdict, failed_cases, subject, passes_through,
               fails_through)
TWINBENCH_JSON(Record, kRequired, command, tolerance, benches, runs, trials, answer)

// Format 1 has a trial's `end`, and no subject.
void after_reading(const Json& json, Trial& trial) {
  if (!json.contains("end")) return;
  if (json["end"] == "passed") trial.verdict = RunVerdict::pass;
  if (json["end"] == "failed") trial.verdict = RunVerdict::fail;
  if (!trial.passes_through.empty()) trial.subject = Subject::driver;
}

namespace {

constexpr SealedKind kRecordFile{
    kRecordMark, "record", "a record of 'twinbench check'", kRecordFormat,
    "; jq before 1.7 rounds the numbers of a record of 0.1.0, so use the original"};

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(text);
}

Json findings_json(const std::vector<Finding>& findings) {
  Json list = Json::array();
  for (const Finding& finding : findings) {
    list.push_back({{"kind", finding.kind},
                    {"kernel", text_or_null(finding.kernel)},
                    {"device", finding.device},
                    {"message", finding.message},
                    {"evidence", evidence_of(finding)},
                    {"stack", finding.stack},
                    {"next", finding.next}});
    if (finding.chance) list.back()["chance"] = *finding.chance;
    if (!finding.multiprocessors.empty()) list.back()["multiprocessors"] = finding.multiprocessors;
  }
  return list;
}

}  // namespace

std::string serialize_record(Record record) {
  std::set<std::pair<std::string, Depth>> kept;
  for (Run& run : record.runs) {
    const bool usual = run.setup == Setup{run.setup.depth} && run.is_compared();
    if (!usual || !kept.emplace(run.device, run.setup.depth).second) run.steps.clear();
  }
  return dump_json(sealed(kRecordFile, record), -1) + '\n';
}

bool is_record(std::string_view text) {
  return has_outermost_key(text, kRecordMark);
}

Record parse_record(std::string_view text) {
  return unsealed<Record>(kRecordFile, text);
}

void label_devices(Record& record, const std::string& label) {
  const auto relabel = [&](std::string& ids) {
    std::string labelled = label + '/';
    for (const char letter : ids)
      labelled += letter == '+' ? '+' + label + '/' : std::string(1, letter);
    if (!ids.empty()) ids = labelled;
  };
  for (Bench& bench : record.benches) relabel(bench.id);
  for (Run& run : record.runs) relabel(run.device);
  for (Finding& finding : record.answer.findings) relabel(finding.device);
  for (Finding& finding : record.answer.ignored) relabel(finding.device);
  for (Doubt& doubt : record.answer.doubts) relabel(doubt.device);
  for (Trial& trial : record.trials) {
    for (std::string* id : {&trial.device, &trial.passes_through, &trial.fails_through})
      relabel(*id);
  }
}

std::string answer_json(const Record& record) {
  const Answer& answer = record.answer;
  Json runs = Json::array();
  for (const Run& run : record.runs) {
    if (!run.is_compared() && run.setup.depth != Depth::captures) continue;
    runs.push_back({{"device", run.device},
                    {"ending", run.ending},
                    {"launches", run.launches},
                    {"results", run.results},
                    {"seconds", run.seconds},
                    {"peak_memory_bytes", run.peak_memory_bytes}});
  }
  Json json = {{"conclusion", answer.conclusion},
               {"device", text_or_null(answer.device)},
               {"message", answer.message},
               {"next", text_or_null(answer.next)},
               {"findings", findings_json(answer.findings)},
               {"ignored", findings_json(answer.ignored)},
               {"notes", answer.notes},
               {"not_examined", answer.not_examined},
               {"runs", runs}};
  if (answer.kernels) json["kernels"] = *answer.kernels;
  return dump_json(json) + '\n';
}

std::vector<Json> read_trace(std::string_view trace, Run& run) {
  std::vector<Json> of_replay;
  std::istringstream lines{std::string(trace)};
  for (std::string line; std::getline(lines, line);) {
    const Json fact = Json::parse(line, nullptr, false);
    if (fact.contains("step")) run.steps.push_back(fact["step"]);
    if (fact.contains("incident")) run.incidents.push_back(fact["incident"]);
    if (fact.contains("unsettled")) run.unsettled.push_back(fact["unsettled"]);
    if (fact.contains("chosen") || fact.contains("repeats")) of_replay.push_back(fact);
  }
  return of_replay;
}

}  // namespace twinbench::watch
