#include "harness/check/watch/cuda/functions.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <utility>

#include "harness/check/watch/cuda/memory.hpp"
#include "harness/check/watch/cuda/replay/cubins.hpp"
#include "harness/check/watch/guesses.hpp"
#include "harness/check/watch/summary.hpp"
#include "platform/digest.hpp"
#include "platform/names.hpp"
#include "results/inquiry/signature.hpp"
#include "results/inquiry/value_types.hpp"

namespace twinbench::watch {
namespace {

// No lock is held while the driver is asked, since that may load a module.
struct Functions {
  std::mutex mutex;
  std::map<CUfunction, std::shared_ptr<const Function>> by_handle;
  std::map<Digest, CodeTraits> code;  // by the digest of the symbol, since some run to kilobytes
};

Functions& functions() {
  static auto* const kFunctions = new Functions;
  return *kFunctions;
}

// A handle is a function's or a kernel's, and only the matching query takes it. Returns the
// function, whose code is then loaded; null if that is not known.
CUfunction ask_formals(CUfunction handle, Function& function) {
  for (const bool is_kernel : {false, true}) {
    const auto ask =
        reinterpret_cast<CUresult (*)(CUfunction, std::size_t, std::size_t*, std::size_t*)>(
            platform::guest_symbol(platform::kCudaLibrary,
                                   is_kernel ? "cuKernelGetParamInfo" : "cuFuncGetParamInfo"));
    if (ask == nullptr) break;
    std::vector<Formal> formals;
    Formal formal;
    CUresult status = CUDA_SUCCESS;
    while ((status = ask(handle, formals.size(), &formal.offset, &formal.size)) == CUDA_SUCCESS)
      formals.push_back(formal);
    if (status == CUDA_ERROR_INVALID_VALUE || !formals.empty()) function.formals = formals;
    if (formals.empty()) continue;
    CUfunction loaded = is_kernel ? nullptr : handle;
    if (is_kernel) TWINBENCH_CU(cuKernelGetFunction)(&loaded, reinterpret_cast<CUkernel>(handle));
    return loaded;
  }
  // Without parameters, neither query tells which it is.
  if (!function.formals || !takes_captures()) return nullptr;
  CUfunction loaded = handle;
  const bool was_kernel = TWINBENCH_CU(cuKernelGetFunction)(
                              &loaded, reinterpret_cast<CUkernel>(handle)) == CUDA_SUCCESS;
  return was_kernel ? loaded : handle;
}

void take_type(Formal& formal, std::string_view spelled) {
  const bool is_pointer = spelled.ends_with('*');
  if (is_pointer) spelled.remove_suffix(1);
  if (spelled.ends_with(" volatile")) spelled.remove_suffix(9);
  formal.writable = !is_pointer || !spelled.ends_with(" const");
  if (spelled.ends_with(" const")) spelled.remove_suffix(6);
  formal.type = type_named(spelled);
  formal.is_number = !is_pointer && formal.type != ValueType::unknown;
}

std::shared_ptr<const Function> describe_function(CUfunction handle, const char* symbol) {
  std::unique_lock lock(functions().mutex);
  if (const auto& known = functions().by_handle[handle]; known && known->symbol == symbol)
    return known;
  lock.unlock();
  const std::string spelled = platform::demangled(symbol);
  const Signature signature = parse_signature(spelled);
  const std::string name = takes_captures() ? name_of_instance(spelled) : signature.name;
  Function function{.symbol = symbol,
                    .name = name,
                    .entry = &kernel_entry(name),
                    .mentioned = type_mentioned_in(spelled)};
  forget_last_cubin();
  function.loaded = ask_formals(handle, function);
  const auto has = [&](CUfunction_attribute attribute) {
    int value = 0;
    if (function.loaded != nullptr)
      TWINBENCH_CU(cuFuncGetAttribute)(&value, attribute, function.loaded);
    return value > 0;
  };
  function.has_shared_memory = has(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  function.has_clusters = has(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
  note_loading_of(function.loaded);
  if (function.formals && function.formals->size() == signature.parameters.size()) {
    for (std::size_t at = 0; at < signature.parameters.size(); ++at)
      take_type((*function.formals)[at], signature.parameters[at]);
  }
  const bool is_readable = device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) >= 7;
  lock.lock();
  const auto code = functions().code.find(platform::hash_bytes(symbol));
  if (code == functions().code.end() || !is_readable) {
    function.entry->is_unread = true;
  } else {
    function.code = code->second;
  }
  // The instances of a template share an entry.
  if (function.code.has_atomics) function.entry->has_atomics = true;
  if (function.code.reads_clock) function.entry->reads_clock = true;
  return functions().by_handle[handle] = std::make_shared<Function>(std::move(function));
}

// The host may have written there since the last wait.
void look_at_host_memory(Launch& launch, const std::shared_ptr<CudaBuffer>& buffer) {
  constexpr std::uint64_t kMostBytes = 64 << 20;
  report(Gap::host_memory);
  tally().overlaps = true;
  if (buffer->awaits_result && buffer->home == CudaBuffer::Home::managed) return;
  std::string bytes(buffer->bytes <= kMostBytes && !buffer->awaits_result ? buffer->bytes : 0,
                    '\0');
  if (!bytes.empty() && buffer->read(0, bytes))
    return found_there({buffer, 0, buffer->bytes}, bytes);
  launch.unseen += unknowable();
}

// How far a kernel reaches from a pointer is unknown, so it counts for its whole allocation.
void add_argument(Launch& launch, const Function& function,
                  const std::shared_ptr<CudaBuffer>& buffer, CUdeviceptr pointer, int index,
                  const Formal& formal) {
  constexpr std::uint64_t kLikelyReach = 32 << 20;
  const bool is_guessed = formal.type == ValueType::unknown && function.works_on_floats();
  const std::uint64_t offset = pointer - buffer->start;
  const Typing typing =
      buffer->typing_with(offset, {is_guessed ? function.mentioned : formal.type, is_guessed});
  const std::uint64_t end =
      buffer->is_pool ? std::min(buffer->bytes, offset + kLikelyReach) : buffer->bytes;
  const auto same = std::ranges::find_if(
      launch.buffers, [&](const auto& argument) { return argument.span.buffer == buffer; });
  if (same != launch.buffers.end()) {
    if (formal.writable && !same->writable) same->index = index;
    if (same->typing.type != typing.type || buffer->is_pool) same->typing = {};
    same->writable |= formal.writable;
    const std::uint64_t first = std::min(offset, same->likely.offset);
    same->likely = {buffer, first, std::max(end, same->likely.end()) - first};
    return;
  }
  launch.buffers.push_back({{buffer, 0, buffer->bytes},
                            index,
                            "",
                            typing,
                            formal.writable,
                            {buffer, offset, end - offset}});
  if (buffer->is_shared) launch.unseen += unknowable();
  if (buffer->home != CudaBuffer::Home::device) look_at_host_memory(launch, buffer);
}

void take_argument(Launch& launch, const Function& function, int index, std::string bytes) {
  const Formal& formal = (*function.formals)[index];
  if (formal.is_number) {
    launch.question = platform::hash_bytes(bytes, launch.question);
    launch.given_nan |= is_float(formal.type) && std::isnan(number_at(bytes.data(), formal.type));
    return;
  }
  for (std::size_t at = 0; at + sizeof(CUdeviceptr) <= bytes.size(); at += sizeof(CUdeviceptr)) {
    const auto pointer = value_at<CUdeviceptr>(&bytes[at]);
    launch.given_nan |= pointer == 0x7FF8'0000'0000'0000 || (pointer & 0xFFFF'FFFF) == 0x7FC0'0000;
    const auto buffer = pointer < Buffer::kGuardBytes ? nullptr : buffer_at(pointer);
    if (!buffer) continue;
    add_argument(launch, function, buffer, pointer, index, formal);
    launch.question = mix({launch.question, pointer - buffer->start});
    bytes.replace(at, sizeof pointer, sizeof pointer, '\0');
  }
  launch.unseen = platform::hash_bytes(bytes, launch.unseen);
}

const char* packed_values(void** extra) {
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
      return static_cast<const char*>(extra[1]);  // NOLINT(performance-no-int-to-ptr)
  }
  return nullptr;
}

}  // namespace

Invocation invocation_of(CUfunction handle, const char* symbol, const LaunchSizes& sizes,
                         void** values, void** extra) {
  Invocation invocation{handle, describe_function(handle, symbol == nullptr ? "" : symbol), sizes};
  const char* packed = packed_values(extra);
  if (!invocation.function->formals || (values == nullptr && packed == nullptr)) return invocation;
  invocation.values.reserve(invocation.function->formals->size());
  for (const Formal& formal : *invocation.function->formals) {
    invocation.values.emplace_back(packed != nullptr
                                       ? packed + formal.offset
                                       : static_cast<const char*>(values[invocation.values.size()]),
                                   formal.size);
  }
  return invocation;
}

void Invocation::take(const CUlaunchAttribute& attribute) {
  const auto& sizes_of_cluster = attribute.value.clusterDim;
  if (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE)
    is_cooperative |= attribute.value.cooperative != 0;
  if (attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION && sizes_of_cluster.x > 0)
    cluster = {sizes_of_cluster.x, sizes_of_cluster.y, sizes_of_cluster.z};
}

Launch describe_launch(const Invocation& invocation, CUcontext context) {
  const Function& function = *invocation.function;
  // A kernel may also follow pointers that lie in memory, or read a module's variables.
  Launch launch{function.name, function.entry, context,
                platform::hash_bytes({reinterpret_cast<const char*>(invocation.sizes.data()),
                                      sizeof invocation.sizes}),
                uploads_so_far()};
  if (!function.formals) {
    launch.unseen = unknowable();
    for (const auto& buffer : all_buffers()) {
      if (buffer->home != CudaBuffer::Home::host)
        add_argument(launch, function, buffer, buffer->start, -1, {});
    }
  }
  for (int index = 0; const std::string& value : invocation.values)
    take_argument(launch, function, index++, value);
  return launch;
}

void expect_results(const Launch& launch, CUstream stream) {
  for (const auto& argument : launch.buffers) {
    auto& buffer = static_cast<CudaBuffer&>(*argument.span.buffer);
    if (buffer.home == CudaBuffer::Home::device || !argument.writable) continue;
    buffer.last_stream = stream;
    buffer.awaits_result = true;
  }
}

void note_module(std::string_view cubin) {
  if (takes_captures()) return keep_cubin(cubin);
  const auto found = traits_in(cubin);
  const std::lock_guard lock(functions().mutex);
  for (const auto& [symbol, traits] : found)
    functions().code[platform::hash_bytes(symbol)] = traits;
}

void forget_functions() {
  const std::lock_guard lock(functions().mutex);
  functions().by_handle.clear();
}

}  // namespace twinbench::watch
