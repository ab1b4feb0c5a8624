#pragma once

#include <cuda.h>

#include <cstring>
#include <string>

#include "harness/check/watch/trace.hpp"
#include "platform/guest.hpp"
#include "platform/names.hpp"

// The CUDA watcher is told of each driver call by CUPTI, before it and after it.
namespace twinbench::watch {

struct Call {
  const char* name = nullptr;
  const char* symbol = nullptr;  // a launch's kernel, mangled
  CUcontext context = nullptr;
  const void* parameters = nullptr;
  bool has_stream = false;  // an Async call, whose parameters end in one
  bool per_thread = false;  // its null stream is the thread's own
  bool returned = false;
  CUresult status = CUDA_SUCCESS;

  bool succeeded() const { return returned && status == CUDA_SUCCESS; }
  // Without its version.
  std::string plain_name() const { return {name, std::strcspn(name, "_")}; }

  // CUPTI lays them out as a structure, in the order of the function's declaration.
  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(parameters);
  }

  CUstream resolved(CUstream stream) const {
    return stream == nullptr && per_thread ? CU_STREAM_PER_THREAD : stream;
  }
};

#define TWINBENCH_SYMBOL_NAME(call) #call
// The driver's function, under the versioned name that cuda.h gives it.
#define TWINBENCH_CU(call)                                                           \
  ([] {                                                                              \
    static void* const kFound =                                                      \
        platform::guest_symbol(platform::kCudaLibrary, TWINBENCH_SYMBOL_NAME(call)); \
    return reinterpret_cast<decltype(&(call))>(kFound);                              \
  }())

std::string error_name(CUresult status);
// Of the current context's device.
unsigned device_attribute(CUdevice_attribute attribute);

// Waits for the stream, and reports a kernel's fault if that shows one.
bool finish_stream(CUstream stream);
// Whether the status is that of a kernel's fault, which it then reports.
bool note_fault(CUresult status);

// While a graph is being captured, a wait or a query of the watcher's would spoil it.
bool is_capturing();

// Handlers, by the file that has them.
void on_allocate(const Call& call);
void on_allocate_pitched(const Call& call);
void on_allocate_from_pool(const Call& call);
void on_allocate_managed(const Call& call);
void on_allocate_host(const Call& call);
void on_register_host(const Call& call);
void on_free(const Call& call);
void on_open_mapped(const Call& call);
void on_unmap(const Call& call);
void on_share(const Call& call);
void forget_memory(CUcontext context);

void on_copy(const Call& call);
void on_copy_2d(const Call& call);
void on_set(const Call& call);
void on_set_2d(const Call& call);
void on_synchronise(const Call& call);

void on_launch(const Call& call);
void on_launch_with_config(const Call& call);
// The runtime refuses some launches without asking the driver.
void on_refused_launch(const char* symbol, const std::string& detail);
// Reports the times of the launches that have ended.
void collect_times();
// Work that may last, beside launches, until the context is next waited for.
void note_untimed_work();
void note_idle();
bool is_idle();
void forget_launches(CUcontext context);

void on_instantiate_graph(const Call& call);
void on_change_graph(const Call& call);
void on_launch_graph(const Call& call);

}  // namespace twinbench::watch
