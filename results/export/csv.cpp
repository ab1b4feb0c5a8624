// A row for each case of every run, earlier ones too, and one for each finding of no one case.

#include <fmt/format.h>

#include <array>

#include "results/export/formats.hpp"
#include "results/model/case_views.hpp"
#include "results/report/escape.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

constexpr std::array kCsvColumns = {
    "host",     "device",        "backend",     "model",   "uuid",           "driver",
    "run_id",   "started",       "run_verdict", "mode",    "case",           "input",
    "revision", "verdict",       "rate",        "unit",    "median_seconds", "spread",
    "samples",  "ceiling_share", "finding",     "message", "serial"};

using CsvRecord = std::map<std::string_view, std::string>;

std::string csv_line(CsvRecord record) {
  std::vector<std::string> fields;
  for (const char* column : kCsvColumns) fields.push_back(escape_csv(record[column]));
  return join(fields, ",") + '\n';
}

CsvRecord run_record(const RunResult& run) {
  const DeviceRecord& device = run.device;
  return {{"host", device.host},
          {"device", device.id},
          {"backend", device.backend},
          {"model", device.name},
          {"driver", device.driver},
          {"uuid", device.uuid.value_or("")},
          {"run_id", run.run_id},
          {"started", run.started},
          {"mode", run.mode},
          {"run_verdict", to_string(judged_verdict(run))},
          {"serial", device.serial.value_or("")}};
}

CsvRecord case_record(CsvRecord record, const Judgement& judgement, const CaseResult& result) {
  record["case"] = result.name;
  record["input"] = result.input;
  record["revision"] = std::to_string(result.revision);
  record["verdict"] = to_string(result.verdict);
  record["unit"] = result.unit.text();
  record["message"] = result.findings.empty() ? result.reason : result.findings[0].message;
  if (!result.findings.empty()) record["finding"] = result.findings[0].kind_name();
  if (const Status status = judgement.status_of(result);
      is_trouble(status) && !is_failure(result.verdict)) {
    record["finding"] = to_string(status);
  }
  const auto rate = judgement.trusted_rate(&result);
  if (!rate) return record;
  record["rate"] = fmt::to_string(*rate);
  if (result.limit) record["ceiling_share"] = fmt::format("{:.4f}", result.limit->share);
  const auto samples = samples_of(result);
  if (!samples) return record;
  record["median_seconds"] = fmt::to_string(samples->median);
  record["spread"] = fmt::format("{:.6f}", samples->spread);
  record["samples"] = std::to_string(samples->count);
  return record;
}

CsvRecord pair_record(CsvRecord record, const Pair& pair) {
  record["case"] = pair.name + " to " + pair.to;
  record["verdict"] = to_string(pair.verdict);
  record["unit"] = "B/s";
  record["message"] = pair.findings.empty() ? pair.reason : pair.findings[0].message;
  if (!pair.findings.empty()) record["finding"] = pair.findings[0].kind_name();
  if (pair.rate) record["rate"] = fmt::to_string(*pair.rate);
  return record;
}

CsvRecord host_pair_record(CsvRecord record, const HostPair& pair) {
  record["case"] = "peer/all-reduce with " + (pair.to.empty() ? "all hosts" : pair.to);
  record["verdict"] = to_string(pair.verdict);
  record["unit"] = "B/s";
  record["message"] = pair.reason;
  if (pair.rate) record["rate"] = fmt::to_string(*pair.rate);
  return record;
}

}  // namespace

std::string render_csv(const Judgement& judgement) {
  std::string text = join({kCsvColumns.begin(), kCsvColumns.end()}, ",") + '\n';
  for (const DeviceRuns& device : judgement.devices) {
    for (const RunResult* run : device.runs) {
      const CsvRecord record = run_record(*run);
      if (run->cases.empty()) text += csv_line(record);
      for (const CaseResult& result : run->cases)
        text += csv_line(case_record(record, judgement, result));
      for (const Pair& pair : run->pairs.value_or(std::vector<Pair>()))
        text += csv_line(pair_record(record, pair));
      for (const HostPair& pair : run->host_pairs) {
        if (pair.from == run->device.host) text += csv_line(host_pair_record(record, pair));
      }
    }
  }
  for (const Concern& concern : judgement.concerns) {
    if (concern.device && concern.pair == nullptr &&
        (concern.result != nullptr || concern.kind() == ConcernKind::failed))
      continue;
    const bool missing = concern.kind() == ConcernKind::missing;
    text += csv_line(
        {{"host", concern.host},
         {"device", concern.id},
         {"uuid", concern.uuid.value_or("")},
         {"run_verdict", missing ? "missing" : ""},
         {"finding", missing ? "" : to_string(concern.kind())},
         {"message", concern.message},
         {"serial",
          concern.device ? judgement.devices[*concern.device].record().serial.value_or("") : ""}});
  }
  for (const std::string& gap : judgement.gaps) {
    text += csv_line({{"run_verdict", "unreadable"}, {"message", gap}});
  }
  return text;
}

}  // namespace twinbench
