#pragma once

#include <cstddef>
#include <cstdint>

// docs/text.md states these. They keep the host's memory under 1 GiB.
namespace twinbench::text {

inline constexpr std::size_t kMaxLineBytes = 1 << 20;
inline constexpr std::size_t kMaxColumns = 16'384;        // of one file
inline constexpr std::size_t kMaxTotalColumns = 100'000;  // over all folders and their headers
inline constexpr std::size_t kMaxFiles = 1'000'000;
inline constexpr std::size_t kMaxEntries = 4'000'000;  // files and folders looked at
inline constexpr std::size_t kMaxNesting = 64;
inline constexpr std::uint64_t kMaxDataBytes = std::uint64_t{1} << 40;
inline constexpr std::uint64_t kMaxListBytes = 1 << 20;
// Of resident text, where the device's memory is the host's.
inline constexpr std::uint64_t kMaxSharedBytes = 420 << 20;

}  // namespace twinbench::text
