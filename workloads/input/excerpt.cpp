#include "workloads/input/excerpt.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "platform/vectorised.hpp"
#include "results/text.hpp"
#include "workloads/input/encoding.hpp"

namespace twinbench::input {

TWINBENCH_VECTORISED std::uint64_t count_line_ends(std::string_view text) {
  if (text.empty()) return 0;
  std::uint64_t count = is_line_end(text.back()) ? 1 : 0;
  // Narrow counters and no branches, so that the loop runs on whole vectors.
  constexpr std::size_t kBlock = 224;
  for (; text.size() > 1; text.remove_prefix(std::min(kBlock, text.size() - 1))) {
    const char* const bytes = text.data();
    const std::size_t size = std::min(kBlock, text.size() - 1);
    std::uint8_t in_block = 0;
    for (std::size_t at = 0; at < size; ++at) {
      in_block += (bytes[at] == '\n') | ((bytes[at] == '\r') & (bytes[at + 1] != '\n'));
    }
    count += in_block;
  }
  return count;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  if (!text.empty()) text.remove_prefix(text.starts_with("\r\n") ? 2 : 1);
  return line;
}

std::uint64_t Excerpt::line_of(const char* within) const {
  return first_line + count_line_ends({text.data(), within});
}

std::string Excerpt::place(const char* within) const {
  return fmt::format("{}:{}", printable(file), line_of(within));
}

InputError Excerpt::error(const char* within, std::string_view cause) const {
  return InputError(fmt::format("{}: {}", place(within), cause));
}

Excerpt Excerpt::from(std::size_t offset) const {
  return {file, text.substr(offset), line_of(text.data() + offset)};
}

std::string cite(std::string_view text) {
  constexpr std::size_t kWidth = 40;
  // Cut between letters, or good UTF-8 would be taken for Windows-1252.
  std::size_t size = std::min(text.size(), 4 * kWidth);
  while (size < text.size() && size > 3 * kWidth && (text[size] & 0xC0) == 0x80) --size;
  return fmt::format("'{}'", shorten(printable(to_utf8(text.substr(0, size))), kWidth));
}

void require_text(const Excerpt& excerpt) {
  const std::size_t nul = excerpt.text.find('\0');
  if (nul == std::string_view::npos) return;
  throw excerpt.error(
      &excerpt.text[nul],
      "holds a NUL byte, so it is not text, or is UTF-16 without a byte-order mark");
}

}  // namespace twinbench::input
