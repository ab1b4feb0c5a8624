#include "platform/host_memory.hpp"

#include <fmt/format.h>

#include "platform/quantities.hpp"
#include "platform/system.hpp"

namespace twinbench::platform {
namespace {

std::uint64_t memory_sharers = 1;

}  // namespace

void share_memory_among(std::uint64_t processes) {
  memory_sharers = processes;
}

std::uint64_t own_share_of(std::uint64_t bytes) {
  return bytes / memory_sharers;
}

std::optional<std::string> lack_of_memory() {
  constexpr std::uint64_t kUsedByCompilers = 256 << 20;
  const std::uint64_t left = available_memory();
  if (left >= kUsedByCompilers) return std::nullopt;
  return fmt::format("only {} of the host's memory is available", format_bytes(left));
}

}  // namespace twinbench::platform
