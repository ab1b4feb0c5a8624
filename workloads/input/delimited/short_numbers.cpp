#include "workloads/input/delimited/short_numbers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "platform/vectorised.hpp"
#include "workloads/input/delimited/words.hpp"

namespace twinbench::input {
namespace {

constexpr std::size_t kBlockBytes = ShortNumbers::kBlockBytes;
constexpr std::size_t kRunsAtOnce = 4;

// Writes the places where runs start and end, and returns their number. `bytes` has a word of zeros
// on either side.
TWINBENCH_VECTORISED std::size_t find_edges(const char* bytes, std::size_t size, char decimal,
                                            std::uint16_t* edges) {
  const std::size_t words = size / kWordBytes + 1;
  std::array<char, kBlockBytes + 2 * kWordBytes> numeric;
  for (std::size_t at = 0; at < (words + 1) * kWordBytes; ++at) {
    const char byte = (bytes - kWordBytes)[at];
    numeric[at] = static_cast<char>((static_cast<unsigned char>(byte - '0') < 10) | (byte == '-') |
                                    (byte == decimal));
  }
  using Offsets [[gnu::vector_size(sizeof(BitPlaces))]] = std::uint16_t;
  Offsets start = {};
  std::size_t count = 0;
#pragma GCC unroll 4
  for (std::size_t word = 1; word <= words; ++word, start += kWordBytes) {
    const char* const flags = &numeric[word * kWordBytes];
    // The product gathers the lowest bit of each byte in its top byte.
    const std::uint64_t changes = (word_at(flags) ^ word_at(flags - 1)) * 0x0102040810204080 >> 56;
    const Offsets found = start + std::bit_cast<Offsets>(kPlacesOfBits[changes]);
    std::memcpy(edges + count, &found, sizeof found);
    count += std::popcount(changes);
  }
  return count;
}

// Reads kRunsAtOnce runs in each step, so `edges` goes on past the last.
TWINBENCH_VECTORISED void read_runs(const char* bytes, const std::uint16_t* edges, std::size_t runs,
                                    ShortNumbers::Value* values) {
  constexpr std::size_t kVectorBytes = kRunsAtOnce * kWordBytes;
  using Words [[gnu::vector_size(kVectorBytes)]] = std::uint64_t;
  using Signed [[gnu::vector_size(kVectorBytes)]] = std::int64_t;
  using Halves [[gnu::vector_size(kVectorBytes)]] = std::uint32_t;
  using Quarters [[gnu::vector_size(kVectorBytes)]] = std::uint16_t;
  using EdgePairs [[gnu::vector_size(kVectorBytes / 2)]] = std::uint32_t;
  constexpr std::uint64_t kLowHalf = 0xFFFFFFFF;
  constexpr Words kOnes = {1, 1, 1, 1};
  for (std::size_t run = 0; run < runs; run += kRunsAtOnce, edges += 2 * kRunsAtOnce) {
    // The words that end with the runs' last bytes.
    const char* const before = bytes - kWordBytes;
    const Words tail = {word_at(before + edges[1]), word_at(before + edges[3]),
                        word_at(before + edges[5]), word_at(before + edges[7])};
    EdgePairs pairs;
    std::memcpy(&pairs, edges, sizeof pairs);
    const Words size = __builtin_convertvector((pairs >> 16) - (pairs & 0xFFFF), Words);

    // Within a run, only digits have the bit 0x10, and only a minus has the bit 1 without it.
    const Words first = kOnes << ((0 - 8 * size) & 63);
    const Words within = 0 - first;
    const Words others = ~tail >> 4 & in_each_byte(1) & within;
    const Words sign = others & tail & first;
    const Words mark = others ^ sign;
    const Words before_mark = (mark - 1) & ~Words(mark == 0);
    const Signed valid = (Signed(size) <= kShortNumberBytes) &
                         ((mark & (before_mark | tail)) == 0) &
                         (others != (within & in_each_byte(1)));

    // Eight digits, one to a byte and the first lowest. Each product joins neighbours.
    const Words spread = tail & in_each_byte(0xF) & within & ~((others << 4) - others);
    const Words digits = (spread & ~before_mark) | (spread & before_mark) << 8;
    const Quarters twos = Quarters(digits) * (10 << 8 | 1) >> 8;
    const Halves fours = Halves(twos) * (100 << 16 | 1) >> 16;
    const Words value = Words(fours * 10000) + (Words(fours) >> 32);

    // The top byte of one half's product is the number of bytes after the mark.
    const auto after = Words(Halves(mark) * Halves(kOnes * 0x0302010007060504) >> 24);
    const Words decimals = valid ? (after << 32) + (after & ~kLowHalf)
                                 : kOnes * (std::uint64_t{kShortNumberBytes} << 32);
    const Words found = decimals | ((sign == 0 ? value : 0 - value) & kLowHalf);
    std::memcpy(values + run, &found, sizeof found);
  }
}

}  // namespace

void ShortNumbers::read_block(const char* start) {
  const std::size_t size = std::min<std::size_t>(kBlockBytes, end_ - start);
  block_ = start;
  block_end_ = start + size;
  std::array<char, kBlockBytes + 2 * kWordBytes> padded;
  char* const bytes = std::fill_n(padded.data(), kWordBytes, 0);
  std::fill_n(std::copy_n(start, size, bytes), kWordBytes, 0);

  runs_ = find_edges(bytes, size, decimal_, edges_.data()) / 2;
  std::fill_n(&edges_[2 * runs_], 2 * kRunsAtOnce, 0);
  read_runs(bytes, edges_.data(), runs_, values_.data());
  edges_[2 * runs_] = kBlockBytes + 1;
}

}  // namespace twinbench::input
