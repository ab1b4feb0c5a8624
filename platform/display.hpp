#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>

// What a desktop's system does with its cards and windows. Linux leaves all of it to others.
namespace twinbench::platform {

// After how long the system resets a card that is busy with one launch. Nothing if it never does.
std::optional<double> watchdog_seconds();

// The system's name for a card, as drivers give it.
using Luid = std::array<char, 8>;

// What this process may keep in a card's own memory. Beyond that, the host's stands in, silently.
struct MemoryBudget {
  std::uint64_t allowed = 0, used = 0;

  std::uint64_t left() const { return allowed > used ? allowed - used : 0; }
};
std::optional<MemoryBudget> memory_budget(const Luid& card);

// Whether its window would close with this process, as after a double click.
bool has_own_window();
void show_in_browser(const std::filesystem::path& page);
// Where a user who never chose a folder would look for a file.
std::filesystem::path documents_folder();

}  // namespace twinbench::platform
