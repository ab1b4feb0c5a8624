#include "harness/check/watch/cuda/replay/snapshot.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "harness/check/watch/choosing.hpp"
#include "harness/check/watch/cuda/memory.hpp"
#include "results/inquiry/value_types.hpp"

namespace twinbench::watch {
namespace {

// Most pages are the same from launch to launch, and are fetched once. By the device's digest.
std::map<std::uint64_t, Blob>& fetched_pages() {
  static auto* const kPages = new std::map<std::uint64_t, Blob>;
  return *kPages;
}

Blob fetch(CUdeviceptr address, std::uint64_t bytes, CUstream stream) {
  return kept(store().keep(bytes, [&](std::span<char> to) {
    return TWINBENCH_CU(cuMemcpyAsync)(reinterpret_cast<CUdeviceptr>(to.data()), address, bytes,
                                       stream) == CUDA_SUCCESS &&
           TWINBENCH_CU(cuStreamSynchronize)(stream) == CUDA_SUCCESS;
  }));
}

void add_page(CapturedMemory& memory, const Blob& contents) {
  if (!memory.pages.empty() && memory.pages.back().contents.digest == contents.digest) {
    ++memory.pages.back().times;
  } else {
    memory.pages.push_back({contents});
  }
}

// Looking at managed memory brings it to the card.
void require_room_for(const CudaBuffer& buffer) {
  std::size_t free = 0, total = 0;
  if (buffer.home != CudaBuffer::Home::managed) return;
  TWINBENCH_MUST("asking for the free memory", cuMemGetInfo, &free, &total);
  if (buffer.bytes > free / 2) throw Obstacle("its managed memory may not fit the card");
}

}  // namespace

Snapshot::Snapshot(CUcontext context, std::span<const std::string> arguments,
                   std::span<const KeptCode> codes)
    : context_(context) {
  on_own_stream(context, [&](CUstream own) {
    stream_ = own;
    return CUDA_SUCCESS;
  });
  for (const std::string& value : arguments) {
    for (std::size_t at = 0; at + sizeof(CUdeviceptr) <= value.size(); at += sizeof(CUdeviceptr)) {
      const auto pointer = value_at<CUdeviceptr>(&value[at]);
      add_allocation_at(pointer, true);
      // Some point to an array's end, or to the padding that they imagine before its start.
      if (buffer_at(pointer)) continue;
      for (const CUdeviceptr near : {pointer - 1, pointer + kPageBytes})
        add_allocation_at(near, false);
    }
  }
  std::set<std::string> modules;
  for (const KeptCode& code : codes) {
    if (!modules.insert(code.cubin.digest).second) continue;
    for (const std::string& name : code.variables) {
      CUdeviceptr address = 0;
      std::size_t bytes = 0;
      if (TWINBENCH_CU(cuModuleGetGlobal)(&address, &bytes, code.module, name.c_str()) ==
              CUDA_SUCCESS &&
          bytes > 0)
        add({.variable = name, .module = code.cubin.digest}, address, bytes);
    }
  }
  follow_pointers();
  fetch_pages();
}

void Snapshot::add(CapturedMemory memory, CUdeviceptr address, std::uint64_t bytes) {
  has_aliases_ |= std::ranges::any_of(extents_, [&](const Extent& one) {
    return one.first < address + bytes && address < one.end;
  });
  add_pages(pages_, memories.size(), address, bytes);
  memories.push_back(std::move(memory));
  extents_.push_back({address, address + bytes});
}

// The driver also knows what no call of the program's gave it, such as another module's variables.
void Snapshot::add_allocation_at(CUdeviceptr pointer, bool asks_driver) {
  constexpr CUdeviceptr kLeastPointer = 1 << 24;
  const auto holds_it = [&](const Extent& one) {
    return one.first <= pointer && pointer < one.end;
  };
  if (pointer < kLeastPointer || std::ranges::any_of(extents_, holds_it)) return;
  CUdeviceptr start = 0;
  std::size_t bytes = 0;
  if (const auto buffer = buffer_at(pointer)) {
    const bool is_of_host = buffer->home != CudaBuffer::Home::device;
    if (buffer->is_shared || (buffer->context != context_ && !is_of_host))
      throw Obstacle("it may talk to another card or process");
    require_room_for(*buffer);
    has_host_memory |= is_of_host;
    start = buffer->start;
    bytes = buffer->bytes;
  } else if (!asks_driver ||
             TWINBENCH_CU(cuMemGetAddressRange)(&start, &bytes, pointer) != CUDA_SUCCESS) {
    return;
  }
  add({.address = start}, start, bytes);
}

void Snapshot::follow_pointers() {
  std::vector<Extent> allocations;
  for (const auto& buffer : all_buffers())
    allocations.push_back({buffer->start, buffer->start + buffer->bytes});
  for (std::size_t seen = 0; seen < pages_.size();) {
    const Look look = look_at(context_, stream_, std::span(pages_).subspan(seen), allocations);
    for (const std::uint64_t digest : look.digests) pages_[seen++].digest = digest;
    for (std::size_t at = 0; at < allocations.size(); ++at) {
      if (look.reached[at] != 0) add_allocation_at(allocations[at].first, false);
    }
  }
}

void Snapshot::fetch_pages() {
  std::map<std::uint64_t, Blob> fresh;
  for (KnownPage& known : pages_) {
    const auto earlier = fetched_pages().find(known.digest);
    Blob& contents = earlier != fetched_pages().end() ? earlier->second : fresh[known.digest];
    if (contents.digest.empty()) contents = fetch(known.page.address, known.page.bytes, stream_);
    known.contents = contents;
    add_page(memories[known.page.memory], contents);
  }
  if (!take_changed(context_, stream_, pages_).empty())
    throw Obstacle("other work changed its memory while that was read");
  fetched_pages().merge(fresh);
}

std::optional<std::string> Snapshot::answer() {
  constexpr std::uint64_t kRoom = 16 * kPageBytes;
  if (has_host_memory || has_aliases_) return std::nullopt;
  const Scratch sums(std::vector<ChangeSums>(1), stream_);
  const Undoer undoer(context_, stream_, take_changed(context_, stream_, pages_), kRoom);
  undoer.enqueue(stream_, sums.address, false);
  return answer_of(sums.read<ChangeSums>(1, stream_)[0]);
}

}  // namespace twinbench::watch
