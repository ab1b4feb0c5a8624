#include "results/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace twinbench {
namespace {

struct Character {
  char32_t code = 0;
  std::size_t bytes = 1;
  bool valid = true;
};

// By hand, since the C library's decoders follow the locale, which is "C" under Slurm and systemd.
Character first_character(std::string_view text) {
  constexpr std::array<char32_t, 5> kLeastCode = {0, 0, 0x80, 0x800, 0x10000};
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead};
  const Character stray{lead, 1, false};
  const std::size_t bytes = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC0 || lead > 0xF4 || text.size() < bytes) return stray;
  char32_t code = lead & (0x7FU >> bytes);
  for (const unsigned char byte : text.substr(1, bytes - 1)) {
    if ((byte & 0xC0) != 0x80) return stray;
    code = code << 6 | (byte & 0x3F);
  }
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return code < kLeastCode[bytes] || code > 0x10FFFF || surrogate ? stray : Character{code, bytes};
}

bool is_control_code(char32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xFFFE || code == 0xFFFF;
}

std::size_t columns_of(char32_t code) {
  if (code >= 0x300 && code < 0x370) return 0;  // combining accents
  const bool wide = (code >= 0x2E80 && code <= 0xD7A3) || (code >= 0xFF01 && code <= 0xFF60) ||
                    (code >= 0x1F300 && code <= 0x3FFFD);
  return wide ? 2 : 1;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const Character next = first_character(text);
    const auto code = static_cast<std::uint32_t>(next.code);
    if (next.valid && !is_control_code(code)) {
      shown += text.substr(0, next.bytes);
    } else if (code == '\n' || code == '\r' || code == '\t') {
      shown += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else {
      shown += next.bytes == 1 ? fmt::format("\\x{:02x}", code) : fmt::format("\\u{:04x}", code);
    }
    text.remove_prefix(next.bytes);
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    const Character next = first_character(text);
    width += columns_of(next.code);
    text.remove_prefix(next.bytes);
  }
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::size_t kept = 0;
  for (std::size_t used = 3; kept < text.size();) {
    const Character next = first_character(text.substr(kept));
    used += columns_of(next.code);
    if (used > width) break;
    kept += next.bytes;
  }
  return fmt::format("{}...", text.substr(0, kept));
}

std::string wrap(std::string_view lead, std::string_view text, std::size_t width) {
  const std::size_t indent = display_width(lead);
  std::string lines(lead);
  for (std::size_t used = indent; !text.empty();) {
    const std::string_view word = text.substr(0, text.find(' '));
    text.remove_prefix(std::min(text.size(), word.size() + 1));
    if (used > indent && used + 1 + display_width(word) > width) {
      lines += '\n';
      lines.append(indent, ' ');
      used = indent;
    } else if (used > indent) {
      lines += ' ';
      ++used;
    }
    lines += word;
    used += display_width(word);
  }
  return lines + '\n';
}

std::string format_count(std::uint64_t count) {
  return fmt::to_string(fmt::group_digits(count));
}

std::string format_figure(double value) {
  if (value == 0) return "0";
  if (!(value >= 1e-3 && value < 1e15)) return fmt::format("{:.3g}", value);
  if (value >= 99.95) return format_count(std::llround(value));
  return fmt::format("{:.{}f}", value, value >= 9.995 ? 1 : value >= 0.9995 ? 2 : 3);
}

std::string format_percent(double share) {
  if (share > 0 && share < 0.001) return "<0.1%";
  if (!(std::abs(share) < 10)) return ">999%";
  return fmt::format("{:.{}f}%", share * 100, share > 0 && share < 0.0995 ? 1 : 0);
}

std::string format_spread(double share) {
  return fmt::format("±{:.{}f}%", std::min(share * 100, 999.0), share < 0.0995 ? 1 : 0);
}

std::string count_of(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_count(count), noun, count == 1 ? "" : "s");
}

std::string list_of(const std::vector<std::string>& items, std::size_t most) {
  const std::size_t shown = std::min(items.size(), most);
  std::string list;
  for (std::size_t item = 0; item < shown; ++item) {
    if (item > 0) list += item + 1 == items.size() ? " and " : ", ";
    list += items[item];
  }
  if (shown < items.size()) list += fmt::format(" and {} more", format_count(items.size() - shown));
  return list;
}

RateScale rate_scale(double rate, std::string_view unit) {
  if (rate < 1e3) return {1, std::string(unit)};
  const double divisor = rate >= 1e9 ? 1e9 : rate >= 1e6 ? 1e6 : 1e3;
  const char* prefix = rate >= 1e9 ? "G" : rate >= 1e6 ? "M" : "k";
  return {divisor, fmt::format("{}{}{}", prefix, unit == "B/s" ? "" : " ", unit)};
}

std::string format_rate(double rate, std::string_view unit) {
  const RateScale scale = rate_scale(rate, unit);
  return fmt::format("{} {}", format_figure(rate / scale.divisor), scale.unit);
}

}  // namespace twinbench
