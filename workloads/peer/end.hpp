#pragma once

#include "backends/dialect.h"
#include "programs/peer.hpp"
#include "workloads/job.hpp"
#include "workloads/peer/reference.hpp"

namespace twinbench::peer {

// One of the devices. The harness's launcher waits only for the first.
class End final : public Launcher {
 public:
  End(Device& own, bool is_first, Launcher& launcher)
      : device(own),
        move(own, programs::peer, "peer_move"),
        source_(own, programs::peer, "peer_source"),
        is_first_(is_first),
        launcher_(launcher) {}

  void launch(const Slicing& slicing, Range range,
              const std::function<void(Range)>& enqueue) override {
    if (is_first_) return launcher_.launch(slicing, range, enqueue);
    launcher_.launch(slicing, range, [&](Range slice) { device.timed([&] { enqueue(slice); }); });
  }
  void checkpoint() const override { launcher_.checkpoint(); }

  // As write_pages does, plus the key.
  void make_words(const Buffer& to, Range pages, u32 salt, u32 factor, u32 key) {
    launch({.name = "source", .first = 256}, pages, [&](Range slice) {
      source_.launch(source_.grid_for(slice.size() * kPageWords), to,
                     static_cast<u32>(slice.begin * kPageWords),
                     static_cast<u32>(slice.end * kPageWords), salt, factor, key);
    });
  }

  Device& device;
  Kernel move;

 private:
  Kernel source_;
  bool is_first_;
  Launcher& launcher_;
};

}  // namespace twinbench::peer
