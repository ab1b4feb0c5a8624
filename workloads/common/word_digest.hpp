#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

// The host's side of the digest: the sum, modulo 2^64, of each 32-bit word times an odd,
// irregular weight of its index. Any one wrong word changes it.
namespace twinbench {

std::uint64_t digest_words(std::span<const std::byte> words, std::uint64_t first_index);
void add_to_words(std::span<std::byte> words, std::uint32_t key);

}  // namespace twinbench
