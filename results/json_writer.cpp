#include <algorithm>
#include <cmath>
#include <iterator>
#include <numeric>

#include "results/json.hpp"
#include "results/json_keys.hpp"
#include "results/statistics.hpp"

namespace twinbench {
namespace {

struct KeyWriter {
  Json object = Json::object();

  template <class T>
  void operator()(const char* key, const T& value, bool /*required*/ = false) {
    object[key] = value;
  }
  template <class T>
  void operator()(const char* key, const std::optional<T>& value, bool /*required*/ = false) {
    object[key] = value ? Json(*value) : Json();
  }
};

template <class Record>
Json write_record(const Record& record) {
  KeyWriter writer;
  json_keys::each_key(record, writer);
  return std::move(writer.object);
}

std::vector<double> credible_times(std::vector<double> seconds) {
  std::erase_if(seconds, [](double time) { return !std::isfinite(time * 1e9) || time < 0; });
  return seconds;
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double deviation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / static_cast<double>(values.size() - 1));
}

// Google Benchmark's rows for one case: one for each sample, then the aggregates.
void append_benchmark_rows(const CaseResult& result, std::size_t family, Json& rows) {
  const std::vector<double> real = credible_times(result.seconds);
  std::vector<double> cpu = credible_times(result.cpu_seconds);
  if (cpu.size() != real.size()) cpu = real;

  const auto append = [&](const char* type, double real_s, double cpu_s, bool rated) -> Json& {
    Json& row = rows.emplace_back(Json::object());
    row["name"] = row["run_name"] = result.name;
    row["family_index"] = family;
    row["per_family_instance_index"] = 0;
    row["run_type"] = type;
    row["repetitions"] = real.size();
    row["threads"] = row["iterations"] = 1;
    row["real_time"] = real_s * 1e9;
    row["cpu_time"] = cpu_s * 1e9;
    row["time_unit"] = "ns";
    if (const double rate = result.work / real_s; rated && rate > 0 && std::isfinite(rate)) {
      row[result.unit == "B/s" ? "bytes_per_second" : "items_per_second"] = rate;
    }
    return row;
  };
  const auto aggregate = [&](const std::string& name, double real_s, double cpu_s, bool rated) {
    Json& row = append("aggregate", real_s, cpu_s, rated);
    row["name"] = result.name + "_" + name;
    row["aggregate_name"] = name;
    row["aggregate_unit"] = "time";
    row["iterations"] = real.size();
  };

  for (std::size_t sample = 0; sample < real.size(); ++sample) {
    append("iteration", real[sample], cpu[sample], true)["repetition_index"] = sample;
  }
  if (real.size() < 2) return;
  aggregate("mean", mean_of(real), mean_of(cpu), true);
  aggregate("median", median(real), median(cpu), true);
  aggregate("stddev", deviation_of(real), deviation_of(cpu), false);
}

}  // namespace

std::string to_string(CaseVerdict verdict) {
  return json_keys::kCaseVerdicts.at(static_cast<std::size_t>(verdict));
}

std::string to_string(RunVerdict verdict) {
  return json_keys::kRunVerdicts.at(static_cast<std::size_t>(verdict));
}

void to_json(Json& json, CaseVerdict verdict) {
  json = to_string(verdict);
}

void to_json(Json& json, RunVerdict verdict) {
  json = to_string(verdict);
}

void to_json(Json& json, const DeviceRecord& device) {
  json = write_record(device);
}

void to_json(Json& json, const WrongValue& value) {
  json = write_record(value);
}

void to_json(Json& json, const Evidence& evidence) {
  json = write_record(evidence);
}

void to_json(Json& json, const Finding& finding) {
  json = write_record(finding);
}

void to_json(Json& json, const Telemetry& telemetry) {
  json = write_record(telemetry);
}

void to_json(Json& json, const SoakInterval& interval) {
  json = write_record(interval);
}

void to_json(Json& json, const Soak& soak) {
  json = write_record(soak);
}

void to_json(Json& json, const Limit& limit) {
  json = write_record(limit);
}

void to_json(Json& json, const RunResult& run) {
  json = write_record(run);
}

void to_json(Json& json, const CaseResult& result) {
  json = write_record(result);
  const bool passed = result.verdict == CaseVerdict::pass;
  json["seconds"] = passed ? Json(credible_times(result.seconds)) : Json::array();
  json["cpu_seconds"] = passed ? Json(credible_times(result.cpu_seconds)) : Json::array();
  if (!passed) json["rate"] = json["limit"] = nullptr;
  if (result.answer.is_null()) json["answer"] = Json::object();
  if (!result.details.is_object()) return;
  for (const auto& detail : result.details.items()) json.emplace(detail.key(), detail.value());
}

std::string dump_json(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string serialize(const RunResult& run) {
  Json rows = Json::array();
  std::size_t family = 0;
  for (const CaseResult& result : run.cases) {
    if (result.verdict == CaseVerdict::pass) append_benchmark_rows(result, family++, rows);
  }
  Json file;
  file["context"] = run.context.is_object() ? run.context : Json::object();
  file["context"].emplace("caches", Json::array());  // Bencher refuses a file without it
  file["benchmarks"] = std::move(rows);
  file["twinbench"] = run;
  return dump_json(file, 1) + '\n';
}

}  // namespace twinbench
