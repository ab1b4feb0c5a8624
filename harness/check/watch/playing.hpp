#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <vector>

#include "harness/check/watch/changes.hpp"
#include "results/inquiry/replay/facts.hpp"

// The player repeats captures without their program. It is a process of twinbench's own, into which
// a watcher is loaded as into any program, and so sees only its device.
namespace twinbench::watch {

// A call that the driver refused, in words.
struct Refusal : std::runtime_error {
  enum class Sequel { none, ends_process, needs_luck };
  explicit Refusal(const std::string& text, Sequel what_follows = Sequel::none)
      : std::runtime_error(text), sequel(what_follows) {}
  Sequel sequel;
};

// One capture on a device, with memory of its own. All of it throws Refusal.
class Rig {
 public:
  static constexpr std::size_t kMostAtOnce = 256;

  virtual ~Rig() = default;
  // Launches it so many times, back to back, each from the captured memory.
  virtual std::vector<ChangeSums> repeat(std::size_t count, std::optional<Placement> placement) = 0;
  // Of the device; 0 if this launch, which takes so long on all of them, cannot be placed.
  virtual std::uint32_t parts(double /*seconds*/) { return 0; }
  virtual std::vector<std::uint64_t> multiprocessors_of(const Placement& /*placement*/) {
    return {};
  }
};

// What lies around a rig's memory in this round: an answer that depends on it then varies on every
// twin.
std::uint8_t filling_of_round();

// Carries out the plan's errands. It stops at a launch that fails, after which the device may be of
// no more use to this process.
void play(const std::function<void()>& open_device,
          const std::function<std::unique_ptr<Rig>(Capture)>& make_rig);

}  // namespace twinbench::watch
