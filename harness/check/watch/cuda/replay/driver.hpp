#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "harness/check/watch/cuda/calls.hpp"
#include "harness/check/watch/playing.hpp"

// The driver's calls as `replay` makes them, in the current context. All throw Refusal.
namespace twinbench::watch {

inline void require_success(CUresult status, const char* doing) {
  if (status != CUDA_SUCCESS)
    throw Refusal(std::string(doing) + " failed with " + error_name(status));
}

#define TWINBENCH_MUST(doing, call, ...)                                                          \
  require_success(                                                                                \
      TWINBENCH_CU(call) == nullptr ? CUDA_ERROR_NOT_SUPPORTED : TWINBENCH_CU(call)(__VA_ARGS__), \
      doing)

// Device memory of the watcher's own.
class Scratch {
 public:
  explicit Scratch(std::size_t bytes) {
    TWINBENCH_MUST("finding room on the device", cuMemAlloc, &address,
                   std::max<std::size_t>(bytes, 1));
  }
  // With a copy of the items, once the stream has come this far.
  template <class Item>
  Scratch(const std::vector<Item>& items, CUstream stream) : Scratch(items.size() * sizeof(Item)) {
    if (items.empty()) return;
    TWINBENCH_MUST("a copy to the device", cuMemcpyHtoDAsync, address, items.data(),
                   items.size() * sizeof(Item), stream);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { TWINBENCH_CU(cuMemFree)(address); }

  // Waits for the stream.
  template <class Item>
  std::vector<Item> read(std::size_t count, CUstream stream) const {
    std::vector<Item> items(count);
    const Waiting waiting;
    if (count > 0) {
      TWINBENCH_MUST("its launch", cuMemcpyDtoHAsync, items.data(), address, count * sizeof(Item),
                     stream);
    }
    TWINBENCH_MUST("its launch", cuStreamSynchronize, stream);
    return items;
  }

  CUdeviceptr address = 0;
};

// `values` are of exactly the types of its parameters.
template <class... Values>
void launch_probe(CUfunction probe, std::size_t blocks, unsigned threads, CUstream stream,
                  Values... values) {
  if (probe == nullptr) throw Refusal("this build has no kernels for the card");
  std::array<void*, sizeof...(Values)> places = {&values...};
  if (blocks == 0) return;
  TWINBENCH_MUST("its launch", cuLaunchKernel, probe, blocks, 1, 1, threads, 1, 1, 0, stream,
                 places.data(), nullptr);
}

}  // namespace twinbench::watch
