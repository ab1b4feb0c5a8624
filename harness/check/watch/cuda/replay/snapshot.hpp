#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/check/watch/cuda/replay/cubins.hpp"
#include "harness/check/watch/cuda/replay/pages.hpp"

namespace twinbench::watch {

// All the memory that some launches can reach: what their arguments and their modules' variables
// point into, and what that points into. It only reads. Its work throws Obstacle or Refusal, and
// needs the context at rest.
class Snapshot {
 public:
  Snapshot(CUcontext context, std::span<const std::string> arguments,
           std::span<const KeptCode> codes);

  // Of the launch that has run since. Nothing where its repeats need not give the same.
  std::optional<std::string> answer();

  std::vector<CapturedMemory> memories;
  bool has_host_memory = false;  // which the host may use at any time

 private:
  void add(CapturedMemory memory, CUdeviceptr address, std::uint64_t bytes);
  void add_allocation_at(CUdeviceptr pointer, bool asks_driver);
  void follow_pointers();
  void fetch_pages();

  CUcontext context_;
  CUstream stream_ = nullptr;
  std::vector<Extent> extents_;  // of the memories
  std::vector<KnownPage> pages_;
  bool has_aliases_ = false;  // a variable that an argument points to too
};

}  // namespace twinbench::watch
