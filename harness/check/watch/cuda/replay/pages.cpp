#include "harness/check/watch/cuda/replay/pages.hpp"

#include <algorithm>
#include <map>

#include "harness/check/watch/cuda/probes.hpp"

namespace twinbench::watch {
namespace {

std::vector<Page> table_of(std::span<const KnownPage> pages) {
  std::vector<Page> table;
  for (const KnownPage& known : pages) table.push_back(known.page);
  return table;
}

void upload_copy(const KnownPage& known, CUstream stream) {
  TWINBENCH_MUST("a copy to the device", cuMemcpyHtoDAsync, known.page.before,
                 store().bytes_of(known.contents).data(), known.contents.bytes, stream);
}

}  // namespace

void add_pages(std::vector<KnownPage>& pages, std::uint32_t memory, CUdeviceptr address,
               std::uint64_t bytes) {
  for (std::uint64_t offset = 0; offset < bytes; offset += kPageBytes) {
    const auto own = static_cast<unsigned>(std::min(kPageBytes, bytes - offset));
    pages.push_back({{address + offset, offset / 4, own, memory, 0}});
  }
}

Look look_at(CUcontext context, CUstream stream, std::span<const KnownPage> pages,
             const std::vector<Extent>& extents) {
  const Scratch table(table_of(pages), stream), bounds(extents, stream);
  const Scratch digests(std::vector<std::uint64_t>(pages.size()), stream);
  const Scratch reached(std::vector<unsigned>(extents.size()), stream);
  launch_probe(probe_named(context, "twinbench_look"), pages.size() * kBlocksOfPage, kPageThreads,
               stream, table.address, digests.address, bounds.address,
               static_cast<unsigned>(extents.size()), reached.address);
  return {digests.read<std::uint64_t>(pages.size(), stream),
          reached.read<unsigned>(extents.size(), stream)};
}

std::vector<KnownPage> take_changed(CUcontext context, CUstream stream,
                                    std::vector<KnownPage>& pages) {
  const std::vector<std::uint64_t> digests = look_at(context, stream, pages).digests;
  std::vector<KnownPage> changed, same;
  for (std::size_t at = 0; at < pages.size(); ++at)
    (pages[at].digest == digests[at] ? same : changed).push_back(std::move(pages[at]));
  pages = std::move(same);
  return changed;
}

Undoer::Undoer(CUcontext context, CUstream stream, std::vector<KnownPage> pages, std::uint64_t room)
    : undo_(probe_named(context, "twinbench_undo")), pages_(std::move(pages)) {
  // Equal pages share a copy.
  std::map<std::uint64_t, std::size_t> slots;  // by their place in the store
  for (const KnownPage& known : pages_) {
    if (slots.size() < room / kPageBytes) slots.emplace(known.contents.offset, slots.size());
  }
  const auto staged = std::ranges::stable_partition(
      pages_, [&](const KnownPage& known) { return slots.contains(known.contents.offset); });
  copied_ = pages_.size() - staged.size();
  copies_.emplace((slots.size() + std::min(staged.size(), kStagedPages)) * kPageBytes);
  std::vector<bool> is_filled(slots.size());
  for (std::size_t at = 0; at < pages_.size(); ++at) {
    const std::size_t slot = at < copied_ ? slots.at(pages_[at].contents.offset)
                                          : slots.size() + (at - copied_) % kStagedPages;
    pages_[at].page.before = copies_->address + slot * kPageBytes;
    if (at >= copied_ || is_filled[slot]) continue;
    upload_copy(pages_[at], stream);
    is_filled[slot] = true;
  }
  table_.emplace(table_of(pages_), stream);
  TWINBENCH_MUST("a copy to the device", cuStreamSynchronize, stream);
}

void Undoer::enqueue(CUstream stream, CUdeviceptr sums, bool restores) const {
  const auto undo = [&](std::size_t first, std::size_t count) {
    launch_probe(undo_, count * kBlocksOfPage, kPageThreads, stream,
                 table_->address + first * sizeof(Page), sums, restores);
  };
  undo(0, copied_);
  for (std::size_t first = copied_; first < pages_.size(); first += kStagedPages) {
    const std::size_t count = std::min(kStagedPages, pages_.size() - first);
    for (const KnownPage& known : std::span(pages_).subspan(first, count))
      upload_copy(known, stream);
    undo(first, count);
  }
}

}  // namespace twinbench::watch
