#include "workloads/text/dataset/unit.hpp"

#include <algorithm>
#include <cstring>

#include "platform/errors.hpp"
#include "platform/vectorised.hpp"
#include "workloads/range.hpp"
#include "workloads/text/records.hpp"

namespace twinbench::text {
namespace {

void read_unit_bytes(const input::Tree& tree, const Unit& unit, std::span<char> to) {
  platform::read_part(tree.path_of(unit.file), tree.files[unit.file].stamp, unit.offset,
                      to.first(unit.file_bytes));
}

std::string_view held_text(const Unit& unit) {
  return {unit.held_file.get() + unit.offset, unit.file_bytes};
}

// Line ends between quotes count as blanks, so making them so lets the kernel start at any line.
void blank_quoted_line_ends(std::span<char> text, input::Syntax syntax) {
  for (input::RecordReader reader({text.data(), text.size()}, syntax); !reader.done();) {
    const auto begin = text.begin() + static_cast<std::ptrdiff_t>(reader.offset());
    reader.next([](std::size_t, const input::Field&) {});
    auto end = text.begin() + static_cast<std::ptrdiff_t>(reader.offset());
    while (end != begin && input::is_line_end(end[-1])) --end;
    std::replace_if(begin, end, input::is_line_end, ' ');
  }
}

// Makes what the kernel gets of the unit's text. `padded` holds that from byte `from` on.
void finish_for_kernel(const Unit& unit, std::size_t from, std::span<char> padded) {
  const std::size_t size = unit.text_bytes - from;
  if (unit.quotes_hold_line_ends) blank_quoted_line_ends(padded.first(size), unit.syntax);
  std::ranges::fill(padded.subspan(size), '\n');
}

TWINBENCH_VECTORISED std::uint32_t weigh_words(std::string_view bytes, std::uint32_t first) {
  std::uint32_t checksum = 0;
  const auto words = static_cast<std::uint32_t>(bytes.size() / sizeof checksum);
  for (std::uint32_t index = 0; index < words; ++index) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes.data() + std::size_t{index} * sizeof word, sizeof word);
    checksum += weigh_word(word, first + index);
  }
  return checksum;
}

}  // namespace

std::uint32_t Unit::padded_bytes() const {
  return divide_up(text_bytes + 1 + kSlackBytes, kChunkBytes) * kChunkBytes;
}

std::string read_text(const input::Tree& tree, const Unit& unit) {
  std::string text;
  if (unit.held_file) {
    text = held_text(unit);
  } else {
    text.resize(unit.file_bytes);
    read_unit_bytes(tree, unit, text);
  }
  if (unit.encoding != input::Encoding::bytes) text = decode_utf16(text, unit.encoding);
  if (text.size() != unit.text_bytes) {
    throw InputError(tree.path_of(unit.file) + ": changed during the run");
  }
  if (unit.respelled) unit.rule->respell(text);
  return text;
}

std::string_view written_text(const input::Tree& tree, Unit unit, std::string& room) {
  if (unit.held_file && unit.encoding == input::Encoding::bytes) return held_text(unit);
  unit.respelled = false;
  return room = read_text(tree, unit);
}

void load_unit(const input::Tree& tree, const Unit& unit, std::span<char> to) {
  if (unit.encoding == input::Encoding::bytes && !unit.respelled) {
    read_unit_bytes(tree, unit, to);
  } else {
    std::ranges::copy(read_text(tree, unit), to.begin());
  }
  finish_for_kernel(unit, 0, to.first(unit.padded_bytes()));
}

std::uint32_t checksum_of(const Unit& unit, std::string_view text) {
  // Only what the kernel gets differently is copied.
  const std::size_t same = unit.quotes_hold_line_ends ? 0 : text.size() / 4 * 4;
  std::string rest(text.substr(same));
  rest.resize(unit.padded_bytes() - same);
  finish_for_kernel(unit, same, rest);
  return weigh_words(text.substr(0, same), 0) + weigh_words(rest, same / 4);
}

}  // namespace twinbench::text
