#include "harness/check/watch/cuda/replay/workbench.hpp"
#include "platform/names.hpp"

#include <algorithm>

namespace twinbench::watch {
namespace {

CUmemAllocationProp memory_of(CUdevice device) {
  return {.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
}

}  // namespace

CudaWorkbench::CudaWorkbench() {
  TWINBENCH_MUST("starting the driver", cuInit, 0);
  // Before a context takes addresses of its own.
  for (const auto& [first, end] : plan().replay.addresses) {
    CUdeviceptr given = 0;
    TWINBENCH_CU(cuMemAddressReserve)(&given, end - first, 0, first, 0);
    if (given == first) reserved_.push_back({first, end});
  }
  TWINBENCH_MUST("opening the device", cuDeviceGet, &device, 0);
  TWINBENCH_MUST("opening the device", cuDevicePrimaryCtxRetain, &context, device);
  TWINBENCH_MUST("opening the device", cuCtxSetCurrent, context);
  TWINBENCH_MUST("making a stream", cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
}

CUfunction CudaWorkbench::function_of(const Capture& capture) {
  CUmodule& module = modules_[capture.binary.digest];
  if (module == nullptr) {
    // The copy is aligned.
    TWINBENCH_MUST("loading its binary", cuModuleLoadData, &module,
                   std::string(store().bytes_of(capture.binary)).data());
  }
  const CudaLaunch& launch = capture.cuda.value();
  CUfunction function = nullptr;
  TWINBENCH_MUST("finding it in its binary", cuModuleGetFunction, &function, module,
                 launch.symbol.c_str());
  // The driver copies as many bytes as each parameter has, and checks nothing.
  static const auto kAsk =
      reinterpret_cast<CUresult (*)(CUfunction, std::size_t, std::size_t*, std::size_t*)>(
          platform::guest_symbol(platform::kCudaLibrary, "cuFuncGetParamInfo"));
  for (std::size_t at = 0; at <= capture.arguments.size(); ++at) {
    std::size_t offset = 0, size = 0;
    if (kAsk == nullptr) throw Refusal("drivers before 550 do not tell its parameters");
    if (kAsk(function, at, &offset, &size) != CUDA_SUCCESS) size = 0;
    if (size != (at < capture.arguments.size() ? capture.arguments[at].value.size() : 0))
      throw Refusal("its arguments do not fit its binary");
  }
  TWINBENCH_MUST("asking for its shared memory", cuFuncSetAttribute, function,
                 CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                 static_cast<int>(launch.sizes[6]));
  TWINBENCH_CU(cuFuncSetAttribute)
  (function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
  return function;
}

void CudaWorkbench::launch(CUfunction function, Capture& capture, CUstream to) const {
  const CudaLaunch& launch = capture.cuda.value();
  std::vector<CUlaunchAttribute> attributes;
  if (launch.is_cooperative)
    attributes.emplace_back(CU_LAUNCH_ATTRIBUTE_COOPERATIVE).value.cooperative = 1;
  if (const auto& cluster = launch.cluster; !cluster.empty()) {
    attributes.emplace_back(CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).value.clusterDim = {
        cluster[0], cluster[1], cluster[2]};
  }
  const auto& sizes = launch.sizes;
  const CUlaunchConfig config{
      sizes[0], sizes[1], sizes[2], sizes[3],          sizes[4],
      sizes[5], sizes[6], to,       attributes.data(), static_cast<unsigned>(attributes.size())};
  std::vector<void*> values;
  for (CapturedArgument& argument : capture.arguments) values.push_back(argument.value.data());
  TWINBENCH_MUST("its launch", cuLaunchKernelEx, &config, function, values.data(), nullptr);
}

void CudaWorkbench::map(const std::vector<Extent>& wanted) {
  for (const auto& [first, end] : std::exchange(mapped_, {}))
    TWINBENCH_CU(cuMemUnmap)(first, end - first);
  for (const Extent& one : wanted) {
    const auto holds_it = [&](const Extent& own) {
      return own.first <= one.first && one.end <= own.end;
    };
    if (std::ranges::none_of(reserved_, holds_it))
      throw Refusal("the addresses of its memory are not free", Refusal::Sequel::needs_luck);
  }
  const CUmemAllocationProp kind = memory_of(device);
  const CUmemAccessDesc access{kind.location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  for (const auto& [first, end] : wanted) {
    CUmemGenericAllocationHandle memory = 0;
    TWINBENCH_MUST("finding room for its memory", cuMemCreate, &memory, end - first, &kind, 0);
    const CUresult status = TWINBENCH_CU(cuMemMap)(first, end - first, 0, memory, 0);
    TWINBENCH_CU(cuMemRelease)(memory);
    require_success(status, "mapping its memory");
    mapped_.push_back({first, end});
    TWINBENCH_MUST("mapping its memory", cuMemSetAccess, first, end - first, &access, 1);
  }
}

void CudaWorkbench::fill(CUdeviceptr address, const CapturedMemory& memory) const {
  for (const auto& [contents, times] : memory.pages) {
    TWINBENCH_MUST("filling its memory", cuMemcpyHtoDAsync, address,
                   store().bytes_of(contents).data(), contents.bytes, stream);
    const std::uint64_t bytes = contents.bytes * times;
    for (std::uint64_t done = contents.bytes; done < bytes; done *= 2) {
      TWINBENCH_MUST("filling its memory", cuMemcpyDtoDAsync, address + done, address,
                     std::min(done, bytes - done), stream);
    }
    address += bytes;
  }
}

std::vector<CUdeviceptr> CudaWorkbench::lay_out(std::span<const CapturedMemory> memories) {
  std::vector<Extent> wanted;
  add_extents(wanted, memories);
  const CUmemAllocationProp kind = memory_of(device);
  std::size_t step = 0;
  TWINBENCH_MUST("mapping its memory", cuMemGetAllocationGranularity, &step, &kind,
                 CU_MEM_ALLOC_GRANULARITY_MINIMUM);
  wanted = in_steps(wanted, step);
  // Captures in a row often reach into the same pools.
  if (wanted != mapped_) map(wanted);
  for (const auto& [first, end] : mapped_)
    TWINBENCH_MUST("filling its memory", cuMemsetD8Async, first, filling_of_round(), end - first,
                   stream);

  std::vector<CUdeviceptr> addresses;
  for (const CapturedMemory& memory : memories) {
    CUdeviceptr& address = addresses.emplace_back(memory.address);
    std::size_t bytes = memory.bytes_in_pages();
    if (address == 0) {
      TWINBENCH_MUST("finding a variable of its", cuModuleGetGlobal, &address, &bytes,
                     modules_[memory.module], memory.variable.c_str());
    }
    if (bytes != memory.bytes_in_pages()) throw Refusal("its variables do not fit its binary");
    fill(address, memory);
  }
  TWINBENCH_MUST("filling its memory", cuStreamSynchronize, stream);
  return addresses;
}

}  // namespace twinbench::watch
