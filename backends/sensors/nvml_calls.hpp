#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

#include "backends/driver_call.hpp"
#include "backends/identity.hpp"
#include "platform/names.hpp"
#include "platform/system.hpp"
#include "platform/telemetry.hpp"

// Calls into NVIDIA's management library. Some toolkits lack nvml.h, so the few constants and
// layouts used are spelled beside their calls. A question that a card cannot answer gives null.
namespace twinbench::nvml {

inline constexpr int kFunctionNotFound = 13;

template <typename... Arguments>
int status_of(const char* name, Arguments... arguments) {
  const DriverCall in_driver;
  void* function = platform::library_symbol(platform::kNvmlLibrary, name);
  return function == nullptr ? kFunctionNotFound
                             : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <typename... Arguments>
bool call(const char* name, Arguments... arguments) {
  return status_of(name, arguments...) == 0;
}

template <typename Value = unsigned, typename... Arguments>
std::optional<Value> ask(const char* name, Arguments... arguments) {
  Value value{};
  // A structure with a version states its own size in it.
  if constexpr (requires { value.version; }) value.version = sizeof(Value) | 1U << 24;
  return call(name, arguments..., &value) ? std::optional(value) : std::nullopt;
}

template <typename... Arguments>
std::optional<std::string> ask_text(const char* name, Arguments... arguments) {
  std::array<char, 96> buffer{};
  if (!call(name, arguments..., buffer.data(), static_cast<unsigned>(buffer.size()))) return {};
  const std::string text = trim_driver_text({buffer.data(), buffer.size()});
  return text.empty() ? std::nullopt : std::optional(text);
}

// One of NVML_FI_DEV_*. `scope` is the number of a link, for the fields of one.
std::optional<std::int64_t> ask_field(void* card, unsigned id, unsigned scope = 0);

// What a card keeps across restarts, and what its driver advises.
void add_lifetime_record(void* card, Telemetry& to);
// Reads its flash, which takes some 70 ms.
std::optional<bool> has_corrupt_inforom(void* card);
// The state of its NVLinks, and the errors of those and of its PCIe link.
void add_link_errors(void* card, Telemetry& to);

}  // namespace twinbench::nvml
