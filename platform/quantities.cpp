#include "platform/quantities.hpp"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

#include "platform/errors.hpp"

namespace twinbench {
namespace {

InputError not_a(std::string_view flag, std::string_view text, std::string_view expected) {
  return InputError(fmt::format("{}: '{}' is not {}", flag, text, expected));
}

// Takes a plain non-negative decimal from the front of `text`.
std::optional<double> take_number(std::string_view& text) {
  double value = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + text.size(), value, std::chars_format::fixed);
  if (error != std::errc() || !std::isfinite(value) || std::signbit(value)) return std::nullopt;
  text.remove_prefix(end - text.data());
  return value;
}

// Takes the letters from the front of `text`, in lower case.
std::string take_unit(std::string_view& text) {
  if (text.starts_with(' ')) text.remove_prefix(1);
  std::string unit;
  for (; !text.empty() && std::isalpha(static_cast<unsigned char>(text[0])) != 0;
       text.remove_prefix(1)) {
    unit += static_cast<char>(std::tolower(text[0]));
  }
  return unit;
}

}  // namespace

std::uint64_t parse_count(std::string_view flag, std::string_view text, std::uint64_t least,
                          std::uint64_t most) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value < least || value > most) {
    throw not_a(flag, text, fmt::format("a whole number from {} to {}", least, most));
  }
  return value;
}

std::uint64_t parse_bytes(std::string_view flag, std::string_view text) {
  static const std::map<std::string, double> kByteUnits = {
      {"", 1},       {"b", 1},        {"kb", 1e3},     {"mb", 1e6},     {"gb", 1e9},
      {"tb", 1e12},  {"kib", 0x1p10}, {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40},
      {"k", 0x1p10}, {"m", 0x1p20},   {"g", 0x1p30},   {"t", 0x1p40}};
  std::string_view rest = text;
  const auto number = take_number(rest);
  const auto unit = kByteUnits.find(take_unit(rest));
  // Above 2^53 a double no longer holds every whole number.
  if (!number || unit == kByteUnits.end() || !rest.empty() || *number * unit->second > 0x1p53) {
    throw not_a(flag, text, "a size such as 512MiB or 4GB, up to 8192TiB");
  }
  return std::llround(*number * unit->second);
}

double parse_seconds(std::string_view flag, std::string_view text) {
  static const std::map<std::string, double> kTimeUnits = {
      {"", 1}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}, {"d", 86400}};
  constexpr double kMostSeconds = 1e9;
  const auto refusal = [&] { return not_a(flag, text, "a time above 0, such as 90s, 10m or 2h"); };
  double seconds = 0;
  for (std::string_view rest = text; !rest.empty();) {
    const bool first = rest.size() == text.size();
    const auto number = take_number(rest);
    const auto unit = kTimeUnits.find(take_unit(rest));
    if (!number || unit == kTimeUnits.end()) throw refusal();
    if (unit->first.empty() && !(first && rest.empty())) throw refusal();
    seconds += *number * unit->second;
  }
  if (seconds <= 0 || seconds > kMostSeconds) throw refusal();
  return seconds;
}

double parse_percent(std::string_view flag, std::string_view text) {
  std::string_view rest = text;
  const auto number = take_number(rest);
  if (!number || rest != "%" || *number > 100) {
    throw not_a(flag, text, "a percentage from 0% to 100%");
  }
  return *number / 100;
}

std::string format_bytes(std::uint64_t bytes) {
  constexpr std::array kNames = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  auto value = static_cast<double>(bytes);
  std::size_t unit = 0;
  for (; value >= 1024; value /= 1024) ++unit;
  return fmt::format("{:.{}g} {}", value, value < 999 ? 3 : 4, kNames[unit]);
}

std::string format_seconds(double seconds) {
  constexpr double kDay = 86400;
  if (seconds < 0.1) return fmt::format("{:.2g} ms", seconds * 1e3);
  if (seconds < 99) return fmt::format("{:.2g} s", seconds);
  if (seconds < 99 * 60) return fmt::format("{:.2g} min", seconds / 60);
  if (seconds < 2 * kDay) return fmt::format("{:.2g} h", seconds / 3600);
  if (seconds < 730 * kDay) return fmt::format("{:.0f} days", seconds / kDay);
  return fmt::format("{:.0f} years", seconds / (365.25 * kDay));
}

}  // namespace twinbench
