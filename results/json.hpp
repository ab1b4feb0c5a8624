#pragma once

#include <string>
#include <string_view>

#include "results/model.hpp"

// The model as JSON. from_json throws InputError, naming the key at fault.
namespace twinbench {

std::string to_string(CaseVerdict verdict);
std::string to_string(RunVerdict verdict);

void to_json(Json& json, CaseVerdict verdict);
void to_json(Json& json, RunVerdict verdict);
void to_json(Json& json, const DeviceRecord& device);
void to_json(Json& json, const WrongValue& value);
void to_json(Json& json, const Evidence& evidence);
void to_json(Json& json, const Finding& finding);
void to_json(Json& json, const Telemetry& telemetry);
void to_json(Json& json, const SoakInterval& interval);
void to_json(Json& json, const Soak& soak);
void to_json(Json& json, const Limit& limit);
void to_json(Json& json, const CaseResult& result);
void to_json(Json& json, const RunResult& run);  // the "twinbench" object: all but `context`

void from_json(const Json& json, CaseVerdict& verdict);
void from_json(const Json& json, RunVerdict& verdict);
void from_json(const Json& json, DeviceRecord& device);
void from_json(const Json& json, WrongValue& value);
void from_json(const Json& json, Evidence& evidence);
void from_json(const Json& json, Finding& finding);
void from_json(const Json& json, Telemetry& telemetry);
void from_json(const Json& json, SoakInterval& interval);
void from_json(const Json& json, Soak& soak);
void from_json(const Json& json, Limit& limit);
void from_json(const Json& json, CaseResult& result);
void from_json(const Json& json, RunResult& run);

// Strict JSON whatever the value holds: invalid UTF-8 becomes U+FFFD, and NaN null. With a
// negative indent it is one line. No newline follows.
std::string dump_json(const Json& json, int indent = 2);

inline constexpr std::uint64_t kMaxResultBytes = 256 << 20;
inline constexpr int kMaxResultNesting = 64;

// A whole result file.
std::string serialize(const RunResult& run);
// Throws InputError with the cause, to which the caller adds the file's name.
RunResult parse_result(std::string_view text);

}  // namespace twinbench
