// Preloaded before the real NCCL, it spoils one word of what this process adds to a sum.

#include <dlfcn.h>

#include <cstdint>

#include "backends/collectives/nccl_calls.hpp"

ncclResult_t ncclAllReduce(const void* terms, void* sums, std::size_t count, ncclDataType_t type,
                           ncclRedOp_t operation, ncclComm* member, void* stream) {
  static const auto kReal = reinterpret_cast<decltype(&ncclAllReduce)>(
      dlsym(dlopen("libnccl.so.2", RTLD_NOW), "ncclAllReduce"));
  static const auto kSet = reinterpret_cast<int (*)(const void*, unsigned, std::size_t, void*)>(
      dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuMemsetD32Async"));
  static int calls = 0;
  if (count > 1 && ++calls == 4)
    kSet(static_cast<const std::uint32_t*>(terms) + count / 3, 7, 1, stream);
  return kReal(terms, sums, count, type, operation, member, stream);
}
