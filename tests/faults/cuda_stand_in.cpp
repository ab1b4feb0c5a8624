// A stand-in for libcuda.so.1 with TWINBENCH_CUDA_CARDS cards, enough for the workload `peer`.
// Their memory is the host's, every call is done when it returns, and a kernel is its twin in
// kernels.cl, run through OpenCL.

#include <CL/cl.h>
#include <cuda.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <new>
#include <ratio>
#include <sstream>
#include <string>
#include <vector>

struct CUevent_st {
  std::chrono::steady_clock::time_point time;
};

struct CUfunc_st {
  cl_kernel kernel = nullptr;
  std::vector<std::size_t> sizes;  // of its parameters; 0 for a pointer
};

namespace {

constexpr std::size_t kCardBytes = 8UL << 30;

std::mutex memory_mutex;
std::map<CUdeviceptr, CUdeviceptr> allocation_ends;

char* at(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

template <class Place, class Value>
CUresult give(Place* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

// Any handle but null.
template <class Handle>
CUresult give_handle(Handle* place) {
  return give(place, reinterpret_cast<Handle>(&allocation_ends));
}

CUresult copy(void* to, const void* from, std::size_t bytes) {
  std::memcpy(to, from, bytes);
  return CUDA_SUCCESS;
}

struct Processor {
  Processor() {
    cl_platform_id platform = nullptr;
    clGetPlatformIDs(1, &platform, nullptr);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, nullptr);
    context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
    queue = clCreateCommandQueueWithProperties(context, device, nullptr, nullptr);
  }

  cl_kernel build(const std::string& source, const char* name) const {
    const char* text = source.c_str();
    cl_program program = clCreateProgramWithSource(context, 1, &text, nullptr, nullptr);
    clBuildProgram(program, 0, nullptr,
                   "-w -cl-kernel-arg-info -DVECTOR_WIDTH=1 -DPTX_LEVEL=0 -I" TWINBENCH_ROOT,
                   nullptr, nullptr);
    return clCreateKernel(program, name, nullptr);
  }

  void run(const CUfunc_st& function, std::size_t items, std::size_t group, void** values) const {
    std::vector<cl_mem> buffers;
    for (cl_uint index = 0; index < function.sizes.size(); ++index) {
      if (function.sizes[index] > 0) {
        clSetKernelArg(function.kernel, index, function.sizes[index], values[index]);
        continue;
      }
      const CUdeviceptr address = *static_cast<CUdeviceptr*>(values[index]);
      const std::lock_guard lock(memory_mutex);
      const CUdeviceptr end = std::prev(allocation_ends.upper_bound(address))->second;
      buffers.push_back(
          clCreateBuffer(context, CL_MEM_USE_HOST_PTR, end - address, at(address), nullptr));
      clSetKernelArg(function.kernel, index, sizeof(void*), static_cast<void*>(&buffers.back()));
    }
    clEnqueueNDRangeKernel(queue, function.kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr);
    clFinish(queue);
    for (cl_mem buffer : buffers) clReleaseMemObject(buffer);
  }

  cl_device_id device = nullptr;
  cl_context context;
  cl_command_queue queue;
};

const Processor& processor() {
  static const Processor kProcessor;
  return kProcessor;
}

std::string source_with(const std::string& kernel) {
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(TWINBENCH_ROOT "/workloads")) {
    std::ostringstream text;
    if (entry.path().filename() == "kernels.cl") text << std::ifstream(entry.path()).rdbuf();
    if (text.str().find("void " + kernel + '(') != std::string::npos) return text.str();
  }
  return {};
}

// Only the compiler knows that of a structure.
std::size_t size_of_type(const std::string& source, const std::string& type) {
  if (type == "u32" || type == "u64") return type == "u32" ? 4 : 8;
  CUdeviceptr size = 0;
  cuMemAlloc(&size, sizeof(std::size_t));
  const std::string asker = "kernel void size_of(global ulong* to) { *to = sizeof(" + type + "); }";
  std::array<void*, 1> values = {&size};
  processor().run({processor().build(source + asker, "size_of"), {0}}, 1, 1, values.data());
  return *reinterpret_cast<std::size_t*>(at(size));
}

}  // namespace

// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
// clang-format off
#define NOTHING { return CUDA_SUCCESS; }
CUresult cuInit(unsigned) NOTHING
CUresult cuDevicePrimaryCtxRelease(CUdevice) NOTHING
CUresult cuCtxSetCurrent(CUcontext) NOTHING
CUresult cuCtxEnablePeerAccess(CUcontext, unsigned) NOTHING
CUresult cuStreamDestroy(CUstream) NOTHING
CUresult cuStreamSynchronize(CUstream) NOTHING
CUresult cuStreamQuery(CUstream) NOTHING
CUresult cuEventSynchronize(CUevent) NOTHING
CUresult cuModuleUnload(CUmodule) NOTHING
CUresult cuDriverGetVersion(int* version) { return give(version, CUDA_VERSION); }
CUresult cuDeviceGetCount(int* count) { return give(count, std::stoi(std::getenv("TWINBENCH_CUDA_CARDS"))); }
CUresult cuDeviceGet(CUdevice* card, int index) { return give(card, index); }
CUresult cuDeviceGetName(char* name, int, CUdevice) { return copy(name, "Stand-in", 9); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return give(bytes, kCardBytes); }
CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) { return give(can, 1); }
CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute, CUdevice, CUdevice) { return give(value, 0); }
CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice) { return give_handle(context); }
CUresult cuStreamCreate(CUstream* stream, unsigned) { return give_handle(stream); }
CUresult cuModuleLoadData(CUmodule* module, const void*) { return give_handle(module); }
CUresult cuMemGetInfo(size_t* free, size_t* total) { return give(free, *total = kCardBytes); }
CUresult cuMemAllocHost(void** memory, size_t bytes) { return give(memory, std::malloc(bytes)); }
CUresult cuMemFreeHost(void* memory) { std::free(memory); return CUDA_SUCCESS; }
CUresult cuEventCreate(CUevent* event, unsigned) { return give(event, new CUevent_st); }
CUresult cuEventDestroy(CUevent event) { delete event; return CUDA_SUCCESS; }
CUresult cuEventRecord(CUevent event, CUstream) { return give(&event->time, std::chrono::steady_clock::now()); }
CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream) { return copy(at(to), from, bytes); }
CUresult cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream) { return copy(to, at(from), bytes); }
// clang-format on

CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end) {
  return give(milliseconds,
              std::chrono::duration<float, std::milli>(end->time - start->time).count());
}

// Each made-up host has cards of its own.
CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice card) {
  const char* host = std::getenv("TWINBENCH_CUDA_HOST");
  const std::array<std::size_t, 2> halves = {std::hash<std::string>()(host == nullptr ? "" : host),
                                             card + 1UL};
  return copy(uuid, halves.data(), sizeof halves);
}

CUresult cuDeviceGetLuid(char* /*luid*/, unsigned* /*nodes*/, CUdevice /*card*/) {
  return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice card) {
  std::map<CUdevice_attribute, int> known = {{CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 8},
                                             {CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 0xE0 + card},
                                             {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 2},
                                             {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 256}};
  const char* mode = std::getenv("TWINBENCH_CUDA_MODE");
  known[CU_DEVICE_ATTRIBUTE_TCC_DRIVER] = mode != nullptr && mode == std::string("tcc") ? 1 : 0;
  return give(value, known[attribute]);
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  *address = reinterpret_cast<CUdeviceptr>(::operator new (bytes, std::align_val_t{4096}));
  const std::lock_guard lock(memory_mutex);
  return give(&allocation_ends[*address], *address + bytes);
}

CUresult cuMemFree(CUdeviceptr address) {
  const std::lock_guard lock(memory_mutex);
  allocation_ends.erase(address);
  ::operator delete (at(address), std::align_val_t{4096});
  return CUDA_SUCCESS;
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t bytes, CUstream) {
  std::memset(at(to), value, bytes);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyPeerAsync(CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t bytes,
                           CUstream) {
  return copy(at(to), at(from), bytes);
}

CUresult cuModuleGetFunction(CUfunction* found, CUmodule, const char* name) {
  static std::map<std::string, CUfunc_st> functions;
  CUfunc_st& function = functions[name];
  if (function.kernel != nullptr) return give(found, &function);
  const std::string source = source_with(name);
  function.kernel = processor().build(source, name);
  if (function.kernel == nullptr) std::abort();
  std::array<char, 100> type{};
  for (cl_uint index = 0; clGetKernelArgInfo(function.kernel, index, CL_KERNEL_ARG_TYPE_NAME,
                                             type.size(), type.data(), nullptr) == CL_SUCCESS;
       ++index) {
    const bool is_pointer = std::strchr(type.data(), '*') != nullptr;
    function.sizes.push_back(is_pointer ? 0 : size_of_type(source, type.data()));
  }
  return give(found, &function);
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction) {
  return give(value, attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 256 : 0);
}

CUresult cuLaunchKernel(CUfunction function, unsigned blocks, unsigned, unsigned, unsigned threads,
                        unsigned, unsigned, unsigned, CUstream, void** values, void**) {
  processor().run(*function, std::size_t{blocks} * threads, threads, values);
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
