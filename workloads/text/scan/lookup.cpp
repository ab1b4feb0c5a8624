#include "workloads/text/scan/lookup.hpp"

#include <algorithm>
#include <bit>

namespace twinbench::text {
namespace {

u32 step_at_start(u32 state, u32 start) {
  return 4 * state + start;
}

u32 state_of(u32 step) {
  return (step & kStartsField) != 0 ? step / 4 : step / 2;
}

u32 next_step(input::Syntax syntax, u32 state, char byte) {
  const bool pads = byte == ' ' || (byte == '\t' && syntax.separator != '\t');
  const bool separates = syntax.separator == input::kBlanks ? pads : byte == syntax.separator;
  const bool capital = byte >= 'A' && byte <= 'Z';
  const u32 unquoted = separates ? kBeforeField : kInField;
  if (byte == '\n' || byte == '\r') return step_into(kBeforeLine);
  switch (state) {
    case kBeforeLine:
      if (pads) return step_into(state);
      if (byte == '#' && syntax.comments) return step_at_start(kAtHash, kStartsLine);
      return step_at_start(byte == '"' ? u32{kInQuotes} : unquoted, kStartsLine);
    case kBeforeField:
      if (pads) return step_into(state);
      return step_at_start(byte == '"' ? u32{kInQuotes} : unquoted, kStartsField);
    case kInField:
      return step_into(unquoted);
    case kInQuotes:
      return step_into(byte == '"' ? kAfterQuote : kInQuotes);
    case kAfterQuote:
      return step_into(byte == '"' ? u32{kInQuotes} : unquoted);
    case kAtHash:
      return step_into(capital ? kInHashWord : kInComment);
    case kInHashWord:  // a spreadsheet's error value, such as #N/A, is a field
      if (byte == '/' || byte == '!' || byte == '?') return step_into(kInField);
      return step_into(capital ? kInHashWord : kInComment);
    default:
      return step_into(kInComment);
  }
}

// Bit i of `others` says that byte i is no digit. If that is the first, it is taken for a minus.
void add_spelling(u32 others, bool with_point, Spellings& to) {
  const u32 pattern = others % 16 + others / 16 * kHighWeight;
  constexpr u32 kBytes = 8;
  const u32 first = others % 2;
  const auto next_other = [&](u32 after) -> u32 {
    return std::min<u32>(kBytes, std::countr_zero(others >> (after + 1) << (after + 1)));
  };
  const u32 point = next_other(0);
  const u32 stop = with_point ? next_other(point) : point;
  std::vector<u32> places;
  for (u32 place = first; place < stop; ++place) {
    if (place != point) places.push_back(place);
  }
  if (places.empty() || (with_point && point == kBytes)) {
    to.scales_and_stops[pattern] = kNoPlace;
    return;
  }

  places.insert(places.begin(), kBytes - places.size(), kNoPlace + places.front());
  for (u32 at = 0; at < kBytes; ++at) to.digit_places[pattern] |= places[at] << 4 * at;
  i32 scale = first == 0 ? 1 : -1;
  for (u32 decimals = with_point ? stop - point - 1 : 0; decimals < kShortDecimals; ++decimals) {
    scale *= 10;
  }
  to.scales_and_stops[pattern] = static_cast<u32>(16 * scale) + stop % kBytes;
}

}  // namespace

std::vector<Lookup> make_lookups(std::span<const input::Syntax> syntaxes) {
  std::vector<Lookup> lookups;
  for (const input::Syntax syntax : syntaxes) {
    Lookup& lookup = lookups.emplace_back();
    for (u32 byte = 0; byte < 256; ++byte) {
      for (u32 step = 0; step < kSteps; ++step) {
        lookup.next_steps[byte * kSteps + step] =
            next_step(syntax, state_of(step), static_cast<char>(byte));
      }
      add_spelling(byte, false, lookup.spellings[0]);
      add_spelling(byte, true, lookup.spellings[1]);
    }
  }
  return lookups;
}

}  // namespace twinbench::text
