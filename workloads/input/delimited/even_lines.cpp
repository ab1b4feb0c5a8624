#include "workloads/input/delimited/even_lines.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <utility>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "platform/vectorised.hpp"
#include "workloads/input/delimited/words.hpp"
#include "workloads/input/excerpt.hpp"

namespace twinbench::input {
namespace {

constexpr std::size_t kMostBytes = 8192;  // of a block
constexpr std::size_t kLeastLines = 8;    // fewer do not repay finding the columns' shapes
constexpr std::size_t kMaskBytes = 64;    // and as many are read past a block
constexpr std::size_t kColumnsAtOnce = 4;

// The top bits of kMaskBytes bytes.
inline std::uint64_t mask_of(const char* flags) {
  std::uint64_t mask = 0;
#ifdef __SSE2__
  for (std::size_t at = 0; at < kMaskBytes; at += sizeof(__m128i)) {
    const __m128i some = _mm_loadu_si128(reinterpret_cast<const __m128i*>(flags + at));
    mask |= static_cast<std::uint64_t>(_mm_movemask_epi8(some)) << at;
  }
#else
  // The product gathers them in its top byte.
  for (std::size_t at = 0; at < kMaskBytes; at += kWordBytes)
    mask |= ((word_at(flags + at) & in_each_byte(0x80)) * 0x0002040810204081 >> 56) << at;
#endif
  return mask;
}

// Writes the place after each separator and line feed, and returns their number.
TWINBENCH_VECTORISED std::size_t find_fields(std::string_view block, char separator,
                                             std::uint16_t* places) {
  std::array<char, kMostBytes + 2 * kMaskBytes> flags;
  for (std::size_t at = 0; at < block.size(); ++at) {
    const char byte = block[at];
    flags[at] = static_cast<char>(byte == separator || byte == '\n' ? -1 : 0);
  }
  std::fill_n(&flags[block.size()], 2 * kMaskBytes, 0);
  using Places [[gnu::vector_size(sizeof(BitPlaces))]] = std::uint16_t;
  Places start = Places{} + 1;
  std::size_t count = 0;
  std::uint64_t next = mask_of(flags.data());
  for (std::size_t at = 0; at < block.size(); at += kMaskBytes) {
    // Ahead of the stores, which it might otherwise wait for.
    std::uint64_t mask = std::exchange(next, mask_of(&flags[at + kMaskBytes]));
    for (std::size_t word = 0; word < kMaskBytes / kWordBytes; ++word, mask >>= kWordBytes) {
      const Places found = start + std::bit_cast<Places>(kPlacesOfBits[mask & 0xFF]);
      std::memcpy(places + count, &found, sizeof found);
      count += std::popcount(mask & 0xFF);
      start += kWordBytes;
    }
  }
  return count;
}

// Lines whose separators and ends are known to be in their places.
struct Grid {
  const char* bytes;
  const std::uint16_t* starts;  // of each field, and kColumnsAtOnce more
  std::size_t fields;
  std::size_t width;
  bool has_returns;
};

// Adds up to kColumnsAtOnce columns from `first` on. Returns whether all their fields are numbers
// of at most a word, with a mark just where the first line has one.
TWINBENCH_VECTORISED bool add_columns(const Grid& grid, std::size_t first, char decimal,
                                      std::span<ColumnSum> columns) {
  constexpr std::size_t kVectorBytes = kColumnsAtOnce * kWordBytes;
  using Words [[gnu::vector_size(kVectorBytes)]] = std::uint64_t;
  using Halves [[gnu::vector_size(kVectorBytes)]] = std::uint32_t;
  using Signed [[gnu::vector_size(kVectorBytes)]] = std::int32_t;
  using Quarters [[gnu::vector_size(kVectorBytes)]] = std::uint16_t;

  // A field lies at the end of a word, and products join its digits by twos, fours and eights. A
  // mark counts as a 0 that does not raise the digits before it.
  Words marks = {}, mark_bits = {};
  Quarters by_twos = Quarters{} + (10 << 8 | 1);
  Halves by_fours = Halves{} + (100 << 16 | 1);
  auto by_eights = Halves(Words{} + 10000);
  std::uint64_t gaps = 0;  // 16 bits each, like the starts
  for (std::size_t lane = 0; lane < columns.size(); ++lane) {
    const std::uint16_t* const start = grid.starts + first + lane;
    const std::uint64_t gap = grid.has_returns && first + lane + 1 == grid.width ? 2 : 1;
    gaps |= gap << 16 * lane;
    const std::string_view field(grid.bytes + start[0], start[1] - start[0] - gap);
    if (field.size() > kWordBytes) return false;
    const std::size_t found = field.find(decimal);
    columns[lane].decimals = found == field.npos ? 0 : field.size() - 1 - found;
    if (found == field.npos) continue;
    const std::size_t byte = kWordBytes - 1 - columns[lane].decimals;
    mark_bits[lane] = std::uint64_t{1} << 8 * byte;
    marks[lane] = mark_bits[lane] * (decimal ^ '0');
    if (byte % 2 >= 1) by_twos[4 * lane + byte / 2] = 1 << 8 | 1;
    if (byte % 4 >= 2) by_fours[2 * lane + byte / 4] = 10 << 16 | 1;
    if (byte >= 4) by_eights[2 * lane] = 1000;
  }
  // Added to a byte, it sets the top bit unless that is a digit or, for a mark, 0.
  const Words room = in_each_byte(0x7F - 9) + 9 * mark_bits;

  constexpr std::uint64_t kMinus = '-' ^ '0';
  Words flaws = {}, sums = {};
  Signed least = Signed{} + std::numeric_limits<std::int32_t>::max(), most = -least;
  Signed shortest = least, longest = most;
  for (std::size_t field = first; field < grid.fields; field += grid.width) {
    const std::uint16_t* const starts = grid.starts + field;
    const Words head = Words{word_at(grid.bytes + starts[0]), word_at(grid.bytes + starts[1]),
                             word_at(grid.bytes + starts[2]), word_at(grid.bytes + starts[3])} ^
                       in_each_byte('0');
    const std::uint64_t sizes = word_at(starts + 1) - word_at(starts) - gaps;
    const auto size = Signed((Words{} + sizes) >> Words{0, 16, 32, 48} & 0xFFFF);
    const auto negative = Words((head & 0xFF) == kMinus);
    const Words digits = (head ^ (negative & kMinus)) << (Words(-size) << 3 & 63) ^ marks;
    flaws |= digits | (digits + room);
    const Signed unsigned_size = size + Signed(negative);
    shortest = unsigned_size < shortest ? unsigned_size : shortest;
    longest = size > longest ? size : longest;

    const Quarters twos = Quarters(digits) * by_twos >> 8;
    const Halves fours = Halves(twos) * by_fours >> 16;
    const Words value = ((Words(fours * by_eights) + (Words(fours) >> 32)) ^ negative) - negative;
    sums += value;
    least = Signed(value) < least ? Signed(value) : least;
    most = Signed(value) > most ? Signed(value) : most;
  }

  for (std::size_t lane = 0; lane < columns.size(); ++lane) {
    if ((flaws[lane] & in_each_byte(0x80)) != 0 || longest[2 * lane] > int{kWordBytes} ||
        shortest[2 * lane] < (mark_bits[lane] == 0 ? 1 : 2))
      return false;
    columns[lane] = {static_cast<std::int64_t>(sums[lane]), grid.fields / grid.width,
                     least[2 * lane], most[2 * lane], columns[lane].decimals};
  }
  return true;
}

// `block` is whole lines.
bool add_block(std::string_view block, char separator, char decimal, std::span<ColumnSum> columns) {
  const std::size_t width = columns.size(), lines = count_line_ends(block);
  if (lines < kLeastLines) return false;
  std::array<std::uint16_t, kMostBytes + kMaskBytes> starts;
  starts[0] = 0;
  const std::size_t fields = find_fields(block, separator, &starts[1]);
  if (fields != lines * width) return false;
  std::fill_n(&starts[fields + 1], kColumnsAtOnce, starts[fields]);

  // With every line feed in its place, the other fields end at separators.
  const bool has_returns = block.substr(0, starts[width]).ends_with("\r\n");
  int flaws = 0;
  for (std::size_t field = width; field <= fields; field += width) {
    flaws |= block[starts[field] - 1] ^ '\n';
    if (has_returns) flaws |= block[starts[field] - 2] ^ '\r';
  }
  const Grid grid{block.data(), starts.data(), fields, width, has_returns};
  for (std::size_t first = 0; first < width && flaws == 0; first += kColumnsAtOnce) {
    const auto some = columns.subspan(first, std::min(kColumnsAtOnce, width - first));
    if (!add_columns(grid, first, decimal, some)) return false;
  }
  return flaws == 0;
}

}  // namespace

bool EvenLines::read_block(std::size_t offset, std::size_t width) {
  const std::size_t rest = text_.size() - offset;
  std::string_view block =
      text_.substr(offset, std::min(kMostBytes, rest - std::min(rest, kMaskBytes)));
  block = block.substr(0, block.rfind('\n') + 1);
  sums_.resize(width);
  if (add_block(block, separator_, decimal_, sums_)) {
    misses_ = 0;
    next_try_ = offset + block.size();
    return true;
  }
  // Ever less often, so that other text loses little time here.
  constexpr int kMostDoublings = 5;
  next_try_ = offset + (kMostBytes << std::min(misses_++, kMostDoublings));
  return false;
}

}  // namespace twinbench::input
