#include "results/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <utf8proc.h>

#include <algorithm>
#include <cmath>

#include "platform/shell_word.hpp"

namespace twinbench {
namespace {

struct Character {
  std::string_view bytes;
  std::int32_t code = 0;  // negative for a stray byte
};

Character take_character(std::string_view& text) {
  std::int32_t code = 0;
  const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                     std::ssize(text), &code);
  const std::string_view bytes = text.substr(0, size > 0 ? size : 1);
  text.remove_prefix(bytes.size());
  return {bytes, size > 0 ? code : -1};
}

// Stray bytes, controls, line separators, direction overrides, and the two codes that XML forbids.
bool is_unprintable(std::int32_t code) {
  return code < 0 || utf8proc_category(code) == UTF8PROC_CATEGORY_CC ||
         (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ||
         code == 0xFFFE || code == 0xFFFF;
}

std::size_t columns_of(Character character) {
  return is_unprintable(character.code) ? 1 : utf8proc_charwidth(character.code);
}

}  // namespace

std::string printable(std::string_view text, bool keep_newlines) {
  std::string shown;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    if (!is_unprintable(code) || (keep_newlines && code == '\n')) {
      shown += bytes;
    } else if (code == '\n' || code == '\r' || code == '\t') {
      shown += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else {
      shown += bytes.size() == 1 ? fmt::format("\\x{:02x}", static_cast<std::uint8_t>(bytes[0]))
                                 : fmt::format("\\u{:04x}", code);
    }
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += columns_of(take_character(text));
  return width;
}

std::string shorten(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) return std::string(text);
  std::string kept;
  for (std::size_t used = 3; !text.empty();) {
    const Character next = take_character(text);
    used += columns_of(next);
    if (used <= width) kept += next.bytes;
  }
  return kept + "...";
}

std::string padded(const std::string& text, std::size_t width) {
  return text + std::string(width - std::min(width, display_width(text)), ' ');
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

std::string as_sentence(const std::string& text) {
  return text.ends_with('.') ? text : text + '.';
}

std::string join(const std::vector<std::string>& items, std::string_view separator) {
  return fmt::to_string(fmt::join(items, separator));
}

std::string shell_command(const std::vector<std::string>& words) {
  std::vector<std::string> quoted(words.size());
  std::ranges::transform(words, quoted.begin(), platform::shell_word);
  return join(quoted, " ");
}

void append_unless_last(std::vector<std::string>& items, const std::string& item) {
  if (items.empty() || items.back() != item) items.push_back(item);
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
