#include "harness/check/watch/cuda/probes.hpp"

#include <array>
#include <map>
#include <mutex>
#include <string>

#include "embedded/probes_fatbin.hpp"
#include "harness/check/watch/cuda/memory.hpp"
#include "results/inquiry/value_types.hpp"

namespace twinbench::watch {
namespace {

struct Probes {
  CUmodule module = nullptr;
  CUfunction count_nans = nullptr, fill_shared = nullptr;
  unsigned multiprocessors = 0, shared_bytes = 0;
  CUdeviceptr counts = 0;
};

struct LoadedProbes {
  std::mutex mutex;
  std::map<CUcontext, Probes> by_context;
};

LoadedProbes& loaded_probes() {
  static auto* const kLoaded = new LoadedProbes;
  return *kLoaded;
}

// The caller locks. Its kernels are null if this build has none for the card.
Probes& probes_in(CUcontext context) {
  const auto [known, is_new] = loaded_probes().by_context.try_emplace(context);
  Probes& probes = known->second;
  CUmodule& module = probes.module;
  // The copy is aligned.
  if (!is_new || TWINBENCH_CU(cuModuleLoadData)(
                     &module, std::string(embedded::probes_fatbin).data()) != CUDA_SUCCESS)
    return probes;
  TWINBENCH_CU(cuModuleGetFunction)(&probes.count_nans, module, "twinbench_count_nans");
  TWINBENCH_CU(cuModuleGetFunction)(&probes.fill_shared, module, "twinbench_fill_shared");
  probes.multiprocessors = device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
  probes.shared_bytes = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
  TWINBENCH_CU(cuFuncSetAttribute)
  (probes.fill_shared, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
   static_cast<int>(probes.shared_bytes));
  return probes;
}

// Those that a device makes, and those that a host does. Of short values, every other is seen.
std::array<std::uint64_t, 2> count_nans(const Launch::Argument& argument, ValueType type) {
  constexpr unsigned kThreads = 256, kBlocksForEachUnit = 8;
  const auto& buffer = static_cast<const CudaBuffer&>(*argument.span.buffer);
  const std::lock_guard lock(loaded_probes().mutex);
  Probes& probes = probes_in(buffer.context);
  std::array<std::uint64_t, 2> counts{};
  if (probes.counts == 0) TWINBENCH_CU(cuMemAlloc)(&probes.counts, sizeof counts);
  if (probes.count_nans == nullptr || probes.counts == 0 || buffer.home == CudaBuffer::Home::host)
    return counts;
  const Span& span = argument.likely;
  CUdeviceptr words = buffer.start + span.offset / 4 * 4;
  std::size_t count = span.bytes / 4;
  const bool is_wide = type == ValueType::f64;
  unsigned mask = is_wide ? 0x7FFFFFFF : size_of(type) == 2 ? 0xFFFF0000 : 0xFFFFFFFF;
  unsigned of_device = is_wide ? 0x7FF80000 : 0x7FFFFFFF & mask;
  unsigned of_host = is_wide ? 0x7FF80000 : type == ValueType::f16 ? 0x7E000000 : 0x7FC00000;
  std::array<void*, 6> values = {&words, &count, &mask, &of_device, &of_host, &probes.counts};
  on_own_stream(buffer.context, [&](CUstream stream) {
    TWINBENCH_CU(cuMemsetD8Async)(probes.counts, 0, sizeof counts, stream);
    TWINBENCH_CU(cuLaunchKernel)
    (probes.count_nans, kBlocksForEachUnit * probes.multiprocessors, 1, 1, kThreads, 1, 1, 0,
     stream, values.data(), nullptr);
    return TWINBENCH_CU(cuMemcpyDtoHAsync)(counts.data(), probes.counts, sizeof counts, stream);
  });
  return counts;
}

}  // namespace

CUfunction probe_named(CUcontext context, const char* name) {
  const std::lock_guard lock(loaded_probes().mutex);
  CUfunction function = nullptr;
  if (CUmodule module = probes_in(context).module)
    TWINBENCH_CU(cuModuleGetFunction)(&function, module, name);
  return function;
}

void fill_shared_memory(CUcontext context, CUstream stream, std::uint8_t filling,
                        unsigned multiprocessors) {
  constexpr unsigned kThreads = 256;
  const std::lock_guard lock(loaded_probes().mutex);
  const Probes& probes = probes_in(context);
  unsigned count = probes.shared_bytes / 4, word = filling * 0x01010101U;
  std::array<void*, 2> values = {&count, &word};
  if (probes.fill_shared == nullptr) return;
  const auto launch = TWINBENCH_CU(cuLaunchKernel);
  launch(probes.fill_shared, 2 * (multiprocessors > 0 ? multiprocessors : probes.multiprocessors),
         1, 1, kThreads, 1, 1, probes.shared_bytes, stream, values.data(), nullptr);
}

NanCensus::NanCensus(const Launch& launch, ValueType type) : type_(type) {
  bool given = launch.given_nan;
  for (const Launch::Argument& argument : launch.buffers) {
    const auto [of_device, of_host] = count_nans(argument, type);
    given |= of_device + of_host > 0;
  }
  was_clean_ = !given;
}

void NanCensus::report_new(const Launch& launch) const {
  for (const Launch::Argument& argument : launch.buffers) {
    const std::uint64_t count =
        was_clean_ && argument.writable ? count_nans(argument, type_)[0] : 0;
    if (count == 0) continue;
    return report(
        Incident{.kind = IncidentKind::made_nan,
                 .place = {launch.kernel, argument.index, "", argument.span.buffer->number},
                 .bytes = count,
                 .launch = launch.number});
  }
}

void forget_probes(CUcontext context) {
  const std::lock_guard lock(loaded_probes().mutex);
  loaded_probes().by_context.erase(context);
}

}  // namespace twinbench::watch
