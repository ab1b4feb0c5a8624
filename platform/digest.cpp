#include "platform/digest.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>

namespace twinbench::platform {
namespace {

// One-to-one in each argument, so inputs that differ in one word never collide.
std::uint64_t absorb(std::uint64_t state, std::uint64_t word) {
  state = (state ^ word) * 0x9E3779B97F4A7C15;
  return (state ^ (state >> 29)) * 0xBF58476D1CE4E5B9 + 1;
}

}  // namespace

std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed) {
  static_assert(std::endian::native == std::endian::little);
  using Block = std::array<std::uint64_t, 4>;
  Block lanes{};
  const auto absorb_block = [&](const char* from) {
    for (std::uint64_t& lane : lanes) {
      // Word by word: a copy of the block would go through the stack, at half the speed.
      std::uint64_t word = 0;
      std::memcpy(&word, from, sizeof word);
      from += sizeof word;
      lane = absorb(std::rotl(lane, 31), word);
    }
  };
  std::size_t at = 0;
  for (; at + sizeof(Block) <= bytes.size(); at += sizeof(Block)) absorb_block(bytes.data() + at);
  if (at < bytes.size()) {
    std::array<char, sizeof(Block)> last{};
    bytes.copy(last.data(), last.size(), at);
    absorb_block(last.data());
  }

  std::uint64_t hash = absorb(absorb(0, seed), bytes.size());
  for (const std::uint64_t lane : lanes) hash = absorb(std::rotl(hash, 31), lane);
  return hash ^ (hash >> 32);
}

std::string digest_of(std::string_view bytes) {
  return fmt::format("{:016x}", hash_bytes(bytes));
}

}  // namespace twinbench::platform
