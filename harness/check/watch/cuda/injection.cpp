// The driver loads this library by CUDA_INJECTION64_PATH, into any program, however it was linked.

#include <cupti_callbacks.h>

#include <array>
#include <atomic>
#include <cstdlib>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "harness/check/watch/cuda/functions.hpp"
#include "harness/check/watch/cuda/memory.hpp"
#include "harness/check/watch/cuda/probes.hpp"
#include "harness/check/watch/cuda/replay/capturing.hpp"
#include "harness/check/watch/cuda/replay/cubins.hpp"
#include "harness/check/watch/cuda/streams.hpp"
#include "platform/names.hpp"
#include "platform/python_libraries.hpp"

namespace twinbench::watch {
namespace {

std::atomic<int> captures = 0;
thread_local bool in_watcher = false;
thread_local std::optional<Waiting> waiting_call;
thread_local std::optional<InCall> outermost_call;
thread_local int nested_calls = 0;

void on_begin_capture(const Call& call) {
  if (call.succeeded()) ++captures;
}

void on_end_capture(const Call& call) {
  if (!call.returned || captures == 0) return;
  --captures;
  order_everything(call.name);
  obscure_all(Gap::graphs);
}

template <Gap kGap>
void on_unwatched(const Call& call) {
  order_everything(call.name);
  if (call.succeeded()) obscure_all(kGap);
}

void on_unfollowed_wait(const Call& call) {
  note_untimed_work();
  order_everything(call.name);
}

using Handler = void (*)(const Call&);

// By name, since the numbers of calls differ between CUPTI's versions.
Handler handler_named(std::string_view name) {
  static const std::map<std::string_view, Handler> kHandlers = {
      {"cuMemAlloc", on_allocate},
      {"cuMemAllocPitch", on_allocate_pitched},
      {"cuMemAllocManaged", on_allocate_managed},
      {"cuMemAllocAsync", on_allocate_from_pool},
      {"cuMemAllocFromPoolAsync", on_allocate_from_pool},
      {"cuMemAllocHost", on_allocate_host},
      {"cuMemHostAlloc", on_allocate_host},
      {"cuMemHostRegister", on_register_host},
      {"cuMemFree", on_free},
      {"cuMemFreeAsync", on_free},
      {"cuMemFreeHost", on_free},
      {"cuMemHostUnregister", on_free},
      {"cuLaunchKernel", on_launch},
      {"cuLaunchCooperativeKernel", on_launch},
      {"cuLaunchKernelEx", on_launch_with_config},
      {"cuCtxSynchronize", on_synchronise},
      {"cuStreamSynchronize", on_synchronise},
      {"cuEventSynchronize", on_synchronise},
      {"cuStreamBeginCapture", on_begin_capture},
      {"cuStreamBeginCaptureToGraph", on_begin_capture},
      {"cuStreamEndCapture", on_end_capture},
      {"cuGraphLaunch", on_launch_graph},
      {"cuGraphExecUpdate", on_change_graph},
      {"cuGraphExecDestroy", on_change_graph},
      {"cuGraphNodeSetEnabled", on_change_graph},
      {"cuEventCreate", on_create_event},
      {"cuEventRecord", on_record_event},
      {"cuEventRecordWithFlags", on_record_event},
      {"cuStreamWaitEvent", on_wait_for_event},
      {"cuEventQuery", on_host_wait},
      {"cuEventElapsedTime", on_host_wait},
      {"cuStreamQuery", on_host_wait},
      {"cuLaunchHostFunc", on_host_function},
      {"cuStreamAddCallback", on_host_function},
      {"cuStreamWaitValue32", on_unfollowed_wait},
      {"cuStreamWaitValue64", on_unfollowed_wait},
      {"cuStreamWriteValue32", on_unfollowed_wait},
      {"cuStreamWriteValue64", on_unfollowed_wait},
      {"cuStreamBatchMemOp", on_unfollowed_wait},
      {"cuWaitExternalSemaphoresAsync", on_unfollowed_wait},
      {"cuCtxWaitEvent", on_unfollowed_wait},
      {"cuCtxRecordEvent", on_unfollowed_wait},
      {"cuMemSetAccess", on_open_mapped},
      {"cuMemUnmap", on_unmap},
      {"cuIpcGetMemHandle", on_share},
      {"cuIpcOpenMemHandle", on_share},
      {"cuIpcCloseMemHandle", on_free},
      {"cuMemExportToShareableHandle", on_share},
      {"cuMemImportFromShareableHandle", on_share},
      {"cuTexObjectCreate", on_unwatched<Gap::images>},
      {"cuSurfObjectCreate", on_unwatched<Gap::images>}};
  name = name.substr(0, name.find('_'));
  if (const auto found = kHandlers.find(name); found != kHandlers.end()) return found->second;
  if (name.starts_with("cuModuleLoad") || name == "cuModuleGetFunction" ||
      name == "cuKernelGetFunction")
    return on_use_module;
  if (name.starts_with("cuGraphInstantiate")) return on_instantiate_graph;
  if (name.starts_with("cuGraphExec") && name.find("Set") != std::string_view::npos)
    return on_change_graph;
  if (name.ends_with("Async")) name.remove_suffix(5);
  if (name.starts_with("cuMemset")) return name.starts_with("cuMemsetD2D") ? on_set_2d : on_set;
  if (name.starts_with("cuMemcpy2D")) return on_copy_2d;
  if (name == "cuMemcpy" || name == "cuMemcpyHtoD" || name == "cuMemcpyDtoH" ||
      name == "cuMemcpyDtoD")
    return on_copy;
  return name.starts_with("cuMemcpy") ? on_unwatched<Gap::mapped_memory> : nullptr;
}

void on_driver_call(const CUpti_CallbackData& data, CUresult status) {
  const std::string_view name = data.functionName;
  const Handler handler = handler_named(name);
  if (handler == nullptr) return;
  const auto has = [&](const char* part) { return name.find(part) != std::string_view::npos; };
  const bool returned = data.callbackSite == CUPTI_API_EXIT;
  const bool launches = handler == on_launch || handler == on_launch_with_config;
  if (takes_captures()) {
    const bool transfers = name.starts_with("cuMemcpy") || name.starts_with("cuMemset");
    if (launches || transfers || handler == on_launch_graph) note_work();
    if (transfers || handler == on_synchronise) return;
  }
  if (!returned && (handler == on_synchronise || handler == on_copy || handler == on_copy_2d))
    waiting_call.emplace();
  handler({data.functionName, launches ? data.symbolName : nullptr, data.context,
           data.functionParams, has("Async"), has("_pt"), returned, status});
  if (returned) waiting_call.reset();
}

// Of the runtime's calls.
bool is_launch(std::string_view name) {
  return name.find("LaunchKernel") != std::string_view::npos ||
         name.starts_with("cudaLaunchCooperativeKernel");
}

bool is_transfer(std::string_view name) {
  return name.starts_with("cudaMemcpy") || name.starts_with("cudaMemset");
}

// Its errors have the driver's numbers, but for a few of its own.
void on_runtime_failure(const CUpti_CallbackData& data, CUresult status) {
  constexpr int kInvalidConfiguration = 9;
  const std::string_view name = data.functionName;
  if (note_fault(status)) return;
  const std::string error =
      status == kInvalidConfiguration ? "cudaErrorInvalidConfiguration (9)" : error_name(status);
  if (is_launch(name)) return on_refused_launch(data.symbolName, error);
  report_refusal("to " + std::to_string(*static_cast<const CUdeviceptr*>(data.functionParams)), "",
                 name.substr(0, name.find('_')), error);
}

void CUPTIAPI on_callback(void* /*own*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* given) {
  // The watcher's own questions may load a module too.
  if (domain == CUPTI_CB_DOMAIN_RESOURCE && id == CUPTI_CBID_RESOURCE_MODULE_LOADED &&
      plan().setup.depth != Depth::bare) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(
        static_cast<const CUpti_ResourceData*>(given)->resourceDescriptor);
    return note_module({module.pCubin, module.cubinSize});
  }
  if (std::exchange(in_watcher, true)) return;
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) tally().opened_device = true;
    if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
      CUcontext context = static_cast<const CUpti_ResourceData*>(given)->context;
      const InCall in_call;
      order_everything("the end of its context");
      forget_memory(context);
      forget_probes(context);
      forget_functions();
      forget_launches(context);
    }
  } else {
    const auto& data = *static_cast<const CUpti_CallbackData*>(given);
    const bool of_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
    const bool has_status =
        data.callbackSite == CUPTI_API_EXIT &&
        (of_driver || is_launch(data.functionName) || is_transfer(data.functionName));
    const CUresult status =
        has_status ? *static_cast<const CUresult*>(data.functionReturnValue) : CUDA_SUCCESS;
    const bool enters = data.callbackSite == CUPTI_API_ENTER;
    if (enters && nested_calls++ == 0) outermost_call.emplace();
    if (of_driver) on_driver_call(data, status);
    if (!of_driver && status != CUDA_SUCCESS && !takes_captures()) on_runtime_failure(data, status);
    if (!enters && nested_calls > 0 && --nested_calls == 0) outermost_call.reset();
  }
  in_watcher = false;
}

// By its bare name first, which finds one that the program has loaded, as PyTorch does.
std::vector<std::string> cupti_places() {
  std::vector<std::string> places(platform::kCuptiLibraries.begin(),
                                  platform::kCuptiLibraries.end());
  const auto add = [&](const auto& find) {
    for (const char* name : platform::kCuptiLibraries) {
      for (const std::filesystem::path& path : find(name)) places.push_back(path.string());
    }
  };
  const std::array<const char*, 4> toolkits = {std::getenv("CUDA_HOME"), std::getenv("CUDA_PATH"),
                                               "/usr/local/cuda", "/opt/cuda"};
  for (const char* toolkit : toolkits) {
    if (toolkit == nullptr) continue;
    for (const char* folder : {"/lib64", "/extras/CUPTI/lib64"})
      add([&](const char* name) {
        return platform::libraries_in(std::string(toolkit) + folder, name);
      });
  }
  add([](const char* name) { return platform::python_libraries(name, plan().program); });
  return places;
}

bool subscribe(const char* library) {
  const auto join = reinterpret_cast<decltype(&cuptiSubscribe)>(
      platform::guest_symbol(library, "cuptiSubscribe"));
  const auto enable = reinterpret_cast<decltype(&cuptiEnableDomain)>(
      platform::guest_symbol(library, "cuptiEnableDomain"));
  CUpti_SubscriberHandle subscriber = nullptr;
  if (join == nullptr || enable == nullptr ||
      join(&subscriber, on_callback, nullptr) != CUPTI_SUCCESS)
    return false;
  bool enabled = enable(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE) == CUPTI_SUCCESS;
  if (plan().setup.depth == Depth::bare) return enabled;
  for (const auto domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API})
    enabled &= enable(1, subscriber, domain) == CUPTI_SUCCESS;
  return enabled;
}

}  // namespace

std::string error_name(CUresult status) {
  const char* name = nullptr;
  TWINBENCH_CU(cuGetErrorName)(status, &name);
  return std::string(name == nullptr ? "error" : name) + " (" + std::to_string(status) + ")";
}

unsigned device_attribute(CUdevice_attribute attribute) {
  // Under its first name, which takes no context.
  static const auto kCurrent = reinterpret_cast<CUresult (*)(CUdevice*)>(
      platform::guest_symbol(platform::kCudaLibrary, "cuCtxGetDevice"));
  CUdevice device = 0;
  int value = 0;
  if (kCurrent(&device) == CUDA_SUCCESS)
    TWINBENCH_CU(cuDeviceGetAttribute)(&value, attribute, device);
  return value;
}

bool note_fault(CUresult status) {
  const bool bad_address = status == CUDA_ERROR_ILLEGAL_ADDRESS ||
                           status == CUDA_ERROR_MISALIGNED_ADDRESS ||
                           status == CUDA_ERROR_INVALID_ADDRESS_SPACE;
  const bool stopped = status == CUDA_ERROR_LAUNCH_TIMEOUT || status == CUDA_ERROR_ASSERT ||
                       status == CUDA_ERROR_LAUNCH_FAILED ||
                       status == CUDA_ERROR_ILLEGAL_INSTRUCTION ||
                       status == CUDA_ERROR_HARDWARE_STACK_ERROR || status == CUDA_ERROR_INVALID_PC;
  const bool bad_memory = status == CUDA_ERROR_ECC_UNCORRECTABLE;
  if (!bad_address && !bad_memory && !stopped) return false;
  const std::uint64_t last = tally().last_kernel;
  const std::string kernel = last == 0 ? "" : tally().kernels.at(last - 1).name.data();
  if (stopped) {
    report_refusal("fault", kernel, "its launch or one before it", error_name(status));
  } else {
    report(Incident{.kind = bad_memory ? IncidentKind::bad_memory : IncidentKind::bad_address,
                    .place = {kernel},
                    .detail = error_name(status)});
  }
  return true;
}

bool finish_stream(CUstream stream) {
  const Waiting waiting;
  const CUresult status = TWINBENCH_CU(cuStreamSynchronize)(stream);
  note_fault(status);
  return status == CUDA_SUCCESS;
}

bool is_capturing() {
  return captures > 0;
}

extern "C" int InitializeInjection() {
  if (!is_watched()) return 1;
  for (const std::string& library : cupti_places()) {
    if (subscribe(library.c_str())) return 1;
  }
  report(Gap::no_cupti);
  return 1;
}

}  // namespace twinbench::watch
