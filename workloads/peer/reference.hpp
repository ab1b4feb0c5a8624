#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "workloads/range.hpp"

namespace twinbench::peer {

inline constexpr std::uint64_t kPageWords = 1024;  // a unit of the job
inline constexpr std::uint64_t kPageBytes = 4 * kPageWords;

// The words of these pages, to which a pass adds its nonce. Each pair has a salt of its own, so
// that a copy that reaches the wrong card is seen.
void write_pages(Range pages, std::uint32_t salt, std::uint32_t factor, std::span<std::byte> to);

}  // namespace twinbench::peer
