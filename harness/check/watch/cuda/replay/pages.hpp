#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "harness/check/watch/cuda/page.h"
#include "harness/check/watch/cuda/replay/driver.hpp"

// A launch's pointers lead into pools that may fill the card. So its memory is taken in pages,
// which the device itself compares, and only those that the launch changes are copied.
namespace twinbench::watch {

// A page, and what it held before the launch.
struct KnownPage {
  Page page;
  Blob contents;
  std::uint64_t digest = 0;  // the device's
};

// Adds those of a memory.
void add_pages(std::vector<KnownPage>& pages, std::uint32_t memory, CUdeviceptr address,
               std::uint64_t bytes);

struct Look {
  std::vector<std::uint64_t> digests;  // of each page
  std::vector<unsigned> reached;       // not 0 for each extent that a page has a pointer into
};
Look look_at(CUcontext context, CUstream stream, std::span<const KnownPage> pages,
             const std::vector<Extent>& extents = {});

// Takes those whose digests have changed out of `pages`.
std::vector<KnownPage> take_changed(CUcontext context, CUstream stream,
                                    std::vector<KnownPage>& pages);

// Compares pages with what they held. It keeps a copy on the device of as many as `room` takes, and
// fetches the rest from the store each time.
class Undoer {
 public:
  Undoer(CUcontext context, CUstream stream, std::vector<KnownPage> pages, std::uint64_t room);

  // Adds the changes to the ChangeSums at `sums`.
  void enqueue(CUstream stream, CUdeviceptr sums, bool restores) const;

 private:
  static constexpr std::size_t kStagedPages = 32;

  CUfunction undo_;
  std::vector<KnownPage> pages_;  // first those with a copy
  std::size_t copied_ = 0;
  std::optional<Scratch> copies_, table_;
};

}  // namespace twinbench::watch
