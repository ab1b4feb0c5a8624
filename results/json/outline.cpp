#include "results/json/outline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>

#include "platform/errors.hpp"
#include "results/json/json.hpp"

namespace twinbench {
namespace {

// The index of the quote that closes the string opened at `at`, or past the end.
std::size_t end_of_string(std::string_view text, std::size_t at) {
  for (++at; at < text.size() && text[at] != '"'; ++at) {
    if (text[at] == '\\') ++at;
  }
  return at;
}

// The bracket that closes the list opened at `at`, if no list and no escape lies within. Most of a
// file is in such lists, and these searches take many bytes at a time.
std::optional<std::size_t> end_of_flat_list(std::string_view text, std::size_t at) {
  const std::size_t end = text.find(']', at);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view inside = text.substr(at + 1, end - at - 1);
  if (inside.find('[') != std::string_view::npos || inside.find('\\') != std::string_view::npos) {
    return std::nullopt;
  }
  std::uint8_t quotes = 0;
  for (const char byte : inside) quotes += byte == '"' ? 1 : 0;
  return quotes % 2 == 0 ? std::optional(end) : std::nullopt;
}

// The index of the next quote or bracket, or the text's size.
std::size_t next_mark(std::string_view text, std::size_t at) {
  static constexpr auto kIsMark = [] {
    std::array<bool, 256> is_mark{};
    for (const unsigned char mark : std::string_view("\"[]{}")) is_mark[mark] = true;
    return is_mark;
  }();
  const std::string_view left = text.substr(std::min(at, text.size()));
  return std::find_if(left.begin(), left.end(), [](unsigned char byte) { return kIsMark[byte]; }) -
         text.begin();
}

std::optional<BulkyValue::Kind> bulky_kind(int depth, std::string_view key, char bracket) {
  constexpr int kInCase = 4;  // the file, "twinbench", "cases" and the case
  if (depth == 1 && bracket == '[' && key == "benchmarks") return BulkyValue::Kind::rows;
  if (depth != kInCase) return std::nullopt;
  if (bracket == '[' && key == "cpu_seconds") return BulkyValue::Kind::cpu_seconds;
  if (bracket == '{' && key == "answer") return BulkyValue::Kind::answer;
  if (bracket == '{' && key == "telemetry") return BulkyValue::Kind::telemetry;
  return std::nullopt;
}

}  // namespace

std::vector<BulkyValue> find_bulky_values(std::string_view text) {
  std::vector<BulkyValue> values;
  std::string_view last_string;  // before a bracket, it is that value's key
  std::optional<BulkyValue::Kind> open;
  std::size_t open_at = 0;
  int open_depth = 0;
  int depth = 0;
  for (std::size_t at = next_mark(text, 0); at < text.size(); at = next_mark(text, at + 1)) {
    const char byte = text[at];
    if (byte == '"') {
      const std::size_t opening = std::exchange(at, end_of_string(text, at));
      last_string = text.substr(opening + 1, at - opening - 1);
    } else if (byte == '[' || byte == '{') {
      const bool outside = !open;
      if (outside) open = bulky_kind(depth, last_string, byte);
      if (outside && open) {
        open_at = at;
        open_depth = depth;
        // Only these go unparsed in every reading, so only their nesting may go uncounted.
        if (open == BulkyValue::Kind::rows) at = end_of_flat_list(text, at).value_or(at + 1) - 1;
      }
      if (++depth > kMaxResultNesting) {
        throw InputError(fmt::format("is nested deeper than the limit of {}", kMaxResultNesting));
      }
    } else if ((byte == ']' || byte == '}') && --depth == open_depth && open) {
      values.push_back({*std::exchange(open, {}), text.substr(open_at, at + 1 - open_at)});
    }
  }
  return values;
}

Json parse_without_rows(std::string_view text) {
  if (text.empty()) throw InputError("is empty");
  // The parser would take a NUL for the end, and overlook what follows.
  if (text.find('\0') != std::string_view::npos) {
    throw InputError("is not JSON: it holds NUL bytes, so it is damaged, binary or UTF-16");
  }
  std::string_view rows = text.substr(text.size());  // what lies between their brackets
  for (const auto& [kind, value] : find_bulky_values(text)) {
    if (kind == BulkyValue::Kind::rows) rows = value.substr(1, value.size() - 2);
  }
  const std::size_t cut = rows.data() - text.data();
  // No other source parses unsigned bytes, so the linker keeps this file's optimised parser.
  std::vector<unsigned char> rest(text.begin(), text.begin() + cut);
  rest.insert(rest.end(), text.begin() + cut + rows.size(), text.end());
  try {
    return Json::parse(rest);
  } catch (const Json::parse_error& error) {
    if (error.byte > rest.size()) throw InputError("is truncated: the JSON ends early");
    // The parser counted without the rows; the user sees the file with them.
    const std::string_view before =
        text.substr(0, error.byte - 1 + (error.byte > cut ? rows.size() : 0));
    throw InputError(fmt::format("is not JSON: syntax error in line {}",
                                 std::count(before.begin(), before.end(), '\n') + 1));
  } catch (const Json::out_of_range&) {
    throw InputError("holds a number that is too large");
  }
}

}  // namespace twinbench
