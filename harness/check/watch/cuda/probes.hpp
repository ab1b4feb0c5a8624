#pragma once

#include "harness/check/watch/cuda/calls.hpp"
#include "harness/check/watch/ledger.hpp"

// What the watcher does with kernels of its own, in the current context.
namespace twinbench::watch {

// One of probes.cu. Null if this build has none for the card.
CUfunction probe_named(CUcontext context, const char* name);

// Shared memory keeps what the last block left there, so blocks that fill it go first. Without a
// number of multiprocessors, the stream has them all.
void fill_shared_memory(CUcontext context, CUstream stream, std::uint8_t filling,
                        unsigned multiprocessors = 0);

// A pool is too large to fetch around each launch, so the device counts the NaNs in it.
class NanCensus {
 public:
  // Before the launch, and after it; each time with its stream at rest. `type` is what the kernel's
  // name mentions.
  NanCensus(const Launch& launch, ValueType type);
  void report_new(const Launch& launch) const;

 private:
  ValueType type_;
  bool was_clean_ = false;
};

void forget_probes(CUcontext context);

}  // namespace twinbench::watch
