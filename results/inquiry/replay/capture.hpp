#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/inquiry/facts_json.hpp"

// A capture: one launch, with all that it takes to make it again without its program. Member names
// are JSON keys.
namespace twinbench::watch {

// Bytes that lie elsewhere: in a file named by their digest, or in the store of a running replay.
struct Blob {
  std::string digest;  // empty if there are none
  std::uint64_t bytes = 0;
  std::uint64_t offset = 0;  // in the store
};

// In OpenCL's own numbers.
struct ImageForm {
  std::uint32_t type = 0, channel_order = 0, channel_type = 0;
  std::vector<std::uint64_t> region;  // three sizes, as a read of all of it gives them
};

inline constexpr std::uint64_t kPageBytes = 1 << 20;

// Equal pages in a row. Only a memory's last page may be short.
struct PageRun {
  Blob contents;
  std::uint64_t times = 1;
};

// What it held before the launch. An image's rows lie back to back.
struct CapturedMemory {
  Blob contents;  // in OpenCL
  std::optional<ImageForm> image;
  // In CUDA, where a pool may fill the card, and pointers into it lie anywhere.
  std::vector<PageRun> pages;
  std::uint64_t address = 0;
  std::string variable, module;  // in place of the address: its name, and its binary's digest

  std::uint64_t bytes_in_pages() const {
    std::uint64_t sum = 0;
    for (const PageRun& run : pages) sum += run.contents.bytes * run.times;
    return sum;
  }
};

// What only a launch through CUDA has.
struct CudaLaunch {
  std::string symbol;
  std::vector<std::uint32_t> sizes;    // three of the grid, three of a block, and shared memory
  std::vector<std::uint32_t> cluster;  // three, or none
  bool is_cooperative = false;
  bool may_be_placed = false;  // nothing shows that its groups could wait for each other
};

TWINBENCH_SPELLED_ENUM(ArgumentKind, value, local, memory, sampler)

struct CapturedArgument {
  ArgumentKind kind = ArgumentKind::value;
  std::vector<std::uint8_t> value;
  std::vector<std::uint32_t> sampler;  // normalised coordinates, addressing and filter
  // Arguments may share a memory, and overlap in it.
  std::uint64_t memory = 0, offset = 0;
  std::uint64_t bytes = 0;  // of that, or of local memory
  bool writable = false;
};

// A device that always gave the launch one answer.
struct Witness {
  std::string host, id, name, driver;
  std::string answer;
  std::uint64_t rounds = 0;
  std::uint64_t compute_units = 0;
};

struct Capture {
  std::string backend;
  std::string kernel;
  std::uint64_t launch = 0;  // among those of its kernel, from 1
  Blob source, options;
  Blob binary;            // only where the source would not do
  std::string built_for;  // the device's name and its driver
  std::vector<std::uint64_t> offset, global, local;
  std::vector<CapturedMemory> memories;
  std::vector<CapturedArgument> arguments;
  bool has_atomics = false;  // whose order may show
  bool reads_clock = false;
  std::vector<Witness> witnesses;
  std::optional<CudaLaunch> cuda;  // in place of the three lists of sizes
};

TWINBENCH_JSON(Blob, kRequired, digest, bytes, offset)
TWINBENCH_JSON(ImageForm, kRequired, type, channel_order, channel_type, region)
TWINBENCH_JSON(PageRun, kRequired, contents, times)
TWINBENCH_JSON(CudaLaunch, kRequired, symbol, sizes, cluster, is_cooperative, may_be_placed)
void each_key(Is<CapturedMemory> auto& record, auto key) {
  TWINBENCH_KEYS(kRequired, contents, image);
  TWINBENCH_KEYS(kOptional, pages, address, variable, module);
}
TWINBENCH_JSON(CapturedArgument, kRequired, kind, value, sampler, memory, offset, bytes, writable)
TWINBENCH_JSON(Witness, kRequired, host, id, name, driver, answer, rounds, compute_units)
TWINBENCH_JSON(Capture, kRequired, backend, kernel, launch, source, options, binary, built_for,
               offset, global, local, memories, arguments, has_atomics, reads_clock, witnesses,
               cuda)

inline std::vector<Blob*> blobs_of(Capture& capture) {
  std::vector<Blob*> blobs = {&capture.source, &capture.options, &capture.binary};
  for (CapturedMemory& memory : capture.memories) {
    blobs.push_back(&memory.contents);
    for (PageRun& run : memory.pages) blobs.push_back(&run.contents);
  }
  std::erase_if(blobs, [](const Blob* blob) { return blob->digest.empty(); });
  return blobs;
}

}  // namespace twinbench::watch
