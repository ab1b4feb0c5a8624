#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

// Eight bytes of text as one integer, the first lowest.
namespace twinbench::input {

inline constexpr std::size_t kWordBytes = sizeof(std::uint64_t);

constexpr std::uint64_t in_each_byte(std::uint8_t value) {
  return value * std::uint64_t{0x0101010101010101};
}

inline std::uint64_t word_at(const void* bytes) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

using BitPlaces = std::array<std::uint16_t, kWordBytes>;

// For each byte, the places of its set bits.
inline constexpr auto kPlacesOfBits = [] {
  std::array<BitPlaces, 256> table{};
  for (unsigned byte = 0; byte < table.size(); ++byte) {
    for (unsigned bits = byte, at = 0; bits != 0; bits &= bits - 1)
      table[byte][at++] = std::countr_zero(bits);
  }
  return table;
}();

}  // namespace twinbench::input
