#include "harness/check/watch/cuda/memory.hpp"

#include <bit>
#include <iterator>
#include <map>
#include <mutex>
#include <utility>

#include "harness/check/watch/cuda/streams.hpp"
#include "harness/check/watch/ledger.hpp"

namespace twinbench::watch {
namespace {

struct Allocations {
  std::mutex mutex;
  std::map<CUdeviceptr, std::shared_ptr<CudaBuffer>> buffers;
  std::map<CUcontext, CUstream> own_streams;
  std::map<CUdeviceptr, CUcontext> swapped;
  std::size_t swapped_bytes = 0;
  std::atomic<bool> shares_handles = false;
};

Allocations& allocations() {
  static auto* const kAllocations = new Allocations;
  return *kAllocations;
}

std::shared_ptr<CudaBuffer> add_buffer(const Call& call, CUdeviceptr start, std::size_t bytes,
                                       std::size_t guard, CudaBuffer::Home home) {
  auto buffer = std::make_shared<CudaBuffer>(call.context, start, bytes, guard, home);
  const std::lock_guard lock(allocations().mutex);
  return allocations().buffers[start] = buffer;
}

std::shared_ptr<CudaBuffer> add_unfilled(const Call& call, CUdeviceptr start, std::size_t bytes,
                                         CudaBuffer::Home home) {
  auto buffer = add_buffer(call, start, bytes, 0, home);
  filled({buffer, 0, bytes}, "");
  return buffer;
}

// Freeing waits for the device, which the program may not expect to. So while that is at work, what
// was swapped is kept until the program frees something itself. False if that would be too much.
bool can_give_back(std::size_t bytes) {
  constexpr std::size_t kMostKept = 64 << 20;
  if (is_idle()) return true;
  const std::lock_guard lock(allocations().mutex);
  return allocations().swapped_bytes + bytes <= kMostKept;
}

void give_back(CUcontext context, CUdeviceptr address, std::size_t bytes) {
  if (is_idle()) {
    TWINBENCH_CU(cuMemFree)(address);
    return;
  }
  const std::lock_guard lock(allocations().mutex);
  allocations().swapped.emplace(address, context);
  allocations().swapped_bytes += bytes;
}

// A callback cannot change the size that was asked for, so the memory is swapped for more.
void add_guarded(const Call& call, CUdeviceptr& address, std::size_t bytes) {
  if (takes_captures()) return void(add_unfilled(call, address, bytes, CudaBuffer::Home::device));
  CUdeviceptr larger = 0;
  const bool guarded =
      !is_capturing() && can_give_back(bytes) &&
      TWINBENCH_CU(cuMemAlloc)(&larger, bytes + Buffer::kGuardBytes) == CUDA_SUCCESS;
  if (guarded) give_back(call.context, std::exchange(address, larger), bytes);
  const auto buffer =
      add_buffer(call, address, bytes, guarded ? Buffer::kGuardBytes : 0, CudaBuffer::Home::device);
  buffer->fill_guards();
  if (!is_capturing()) buffer->fill();
}

struct Register {
  CUdeviceptr address;
  std::size_t bytes;
};

struct Allocate {
  CUdeviceptr* address;
  std::size_t bytes;
};

}  // namespace

bool on_own_stream(CUcontext context, const std::function<CUresult(CUstream)>& work) {
  if (TWINBENCH_CU(cuCtxPushCurrent)(context) != CUDA_SUCCESS) return false;
  std::unique_lock lock(allocations().mutex);
  CUstream& own = allocations().own_streams[context];
  if (own == nullptr) TWINBENCH_CU(cuStreamCreate)(&own, CU_STREAM_NON_BLOCKING);
  CUstream stream = own;
  lock.unlock();
  const bool done =
      work(stream) == CUDA_SUCCESS && TWINBENCH_CU(cuStreamSynchronize)(stream) == CUDA_SUCCESS;
  TWINBENCH_CU(cuCtxPopCurrent)(&context);
  return done;
}

CudaBuffer::CudaBuffer(CUcontext owner, CUdeviceptr address, std::size_t size, std::size_t guard,
                       Home where)
    : Buffer(size, 0, guard), context(owner), start(address), home(where) {}

bool CudaBuffer::read(std::int64_t offset, std::span<char> to) {
  return on_own_stream(context, [&](CUstream stream) {
    return TWINBENCH_CU(cuMemcpyAsync)(reinterpret_cast<CUdeviceptr>(to.data()), start + offset,
                                       to.size(), stream);
  });
}

bool CudaBuffer::write(std::int64_t offset, std::string_view from) {
  return on_own_stream(context, [&](CUstream stream) {
    return TWINBENCH_CU(cuMemcpyHtoDAsync)(start + offset, from.data(), from.size(), stream);
  });
}

void CudaBuffer::fill() {
  on_own_stream(context, [&](CUstream stream) {
    return TWINBENCH_CU(cuMemsetD8Async)(start, filling, bytes, stream);
  });
}

const char* CudaBuffer::host_address() const {
  return home == Home::device ? nullptr : std::bit_cast<const char*>(start);
}

Typing CudaBuffer::typing_with(std::uint64_t offset, const Typing& typing) {
  constexpr std::size_t kMostArrays = 16 << 10;
  const std::lock_guard lock(mutex_);
  is_of_one_type_ &= !typing.is_guessed && typing.type != ValueType::unknown &&
                     (arrays_.empty() || arrays_.begin()->second.type == typing.type);
  if (arrays_.size() > kMostArrays) arrays_.clear();
  arrays_[offset] = typing;
  if (!is_of_one_type_ && arrays_.rbegin()->first > 0) is_pool = true;
  return is_pool ? Typing() : typing;
}

Typing CudaBuffer::typing_at(std::uint64_t offset) {
  const std::lock_guard lock(mutex_);
  const auto after = arrays_.upper_bound(offset);
  const Typing nearest = after == arrays_.begin() ? Typing() : std::prev(after)->second;
  return nearest.is_guessed || is_float(nearest.type) ? Typing{nearest.type, true} : Typing();
}

std::shared_ptr<CudaBuffer> buffer_at(CUdeviceptr address) {
  const std::lock_guard lock(allocations().mutex);
  const auto after = allocations().buffers.upper_bound(address);
  if (after == allocations().buffers.begin()) return nullptr;
  const std::shared_ptr<CudaBuffer>& buffer = std::prev(after)->second;
  return address - buffer->start < buffer->bytes ? buffer : nullptr;
}

Span span_at(CUdeviceptr address, std::size_t bytes) {
  const auto buffer = buffer_at(address);
  if (!buffer || bytes > buffer->start + buffer->bytes - address) return {};
  return {buffer, address - buffer->start, bytes};
}

std::vector<std::shared_ptr<CudaBuffer>> all_buffers() {
  const std::lock_guard lock(allocations().mutex);
  std::vector<std::shared_ptr<CudaBuffer>> all;
  for (const auto& [start, buffer] : allocations().buffers) all.push_back(buffer);
  return all;
}

void obscure_all(Gap gap) {
  report(gap);
  for (const auto& buffer : all_buffers()) obscured({buffer, 0, buffer->bytes});
}

void on_allocate(const Call& call) {
  if (call.succeeded()) add_guarded(call, *call.as<Allocate>().address, call.as<Allocate>().bytes);
}

void on_allocate_pitched(const Call& call) {
  struct Pitched {
    CUdeviceptr* address;
    std::size_t* pitch;
    std::size_t width, rows;
  };
  const auto& asked = call.as<Pitched>();
  if (call.succeeded()) add_guarded(call, *asked.address, *asked.pitch * asked.rows);
}

// It exists only in the order of its stream, so that is where it is filled.
void on_allocate_from_pool(const Call& call) {
  struct FromPool {
    Allocate asked;
    std::array<CUstream, 2> last;  // the stream, or a pool and then the stream
  };
  if (!call.succeeded() || is_capturing()) return;
  const auto& pool = call.as<FromPool>();
  const Allocate& asked = pool.asked;
  CUstream stream = call.resolved(
      pool.last[std::string_view(call.name).starts_with("cuMemAllocFromPool") ? 1 : 0]);
  const auto buffer = add_buffer(call, *asked.address, asked.bytes, 0, CudaBuffer::Home::device);
  if (takes_captures()) return;
  TWINBENCH_CU(cuMemsetD8Async)(buffer->start, buffer->filling, asked.bytes, stream);
  report(Gap::unguarded);
}

void on_allocate_managed(const Call& call) {
  // It may be more than the card holds, to which a filling would bring it.
  constexpr std::size_t kMostFilled = 256 << 20;
  if (!call.succeeded()) return;
  const auto& [address, bytes] = call.as<Allocate>();
  if (bytes > kMostFilled || is_capturing() || takes_captures()) {
    add_unfilled(call, *address, bytes, CudaBuffer::Home::managed);
  } else {
    add_buffer(call, *address, bytes, 0, CudaBuffer::Home::managed)->fill();
  }
}

void on_allocate_host(const Call& call) {
  if (call.succeeded())
    add_unfilled(call, *call.as<Allocate>().address, call.as<Allocate>().bytes,
                 CudaBuffer::Home::host);
}

void on_register_host(const Call& call) {
  if (call.succeeded())
    add_unfilled(call, call.as<Register>().address, call.as<Register>().bytes,
                 CudaBuffer::Home::host);
}

void on_free(const Call& call) {
  if (call.returned) return;
  std::unique_lock lock(allocations().mutex);
  const auto freed = allocations().buffers.extract(call.as<CUdeviceptr>());
  if (!freed || call.has_stream || is_capturing()) return;
  // The call itself is about to wait for the device.
  const auto swapped = std::exchange(allocations().swapped, {});
  allocations().swapped_bytes = 0;
  lock.unlock();
  order_everything("cuMemFree");
  const Waiting waiting;
  for (const auto& [address, context] : swapped) TWINBENCH_CU(cuMemFree)(address);
  if (!freed.mapped()->launched_since_check) return;
  note_fault(TWINBENCH_CU(cuCtxSynchronize)());
  collect_times();
  check_guards_if_used(*freed.mapped());
}

// Memory that the program has mapped itself may hold its data already.
void on_open_mapped(const Call& call) {
  const auto& [address, bytes] = call.as<Register>();
  if (!call.succeeded() || buffer_at(address)) return;
  add_unfilled(call, address, bytes, CudaBuffer::Home::device)->is_shared =
      allocations().shares_handles.load();
  report(Gap::unguarded);
}

void on_unmap(const Call& call) {
  if (call.returned) return;
  const auto& [address, bytes] = call.as<Register>();
  const auto first = buffer_at(address);
  const std::lock_guard lock(allocations().mutex);
  auto& buffers = allocations().buffers;
  buffers.erase(buffers.lower_bound(first ? first->start : address),
                buffers.lower_bound(address + bytes));
}

void on_share(const Call& call) {
  struct Export {
    const void* handle;
    CUdeviceptr address;
  };
  if (!call.succeeded()) return;
  report(Gap::shared_memory);
  if (call.plain_name() == "cuIpcGetMemHandle") {
    if (const auto buffer = buffer_at(call.as<Export>().address)) buffer->is_shared = true;
  } else if (call.plain_name() == "cuIpcOpenMemHandle") {
    CUdeviceptr start = 0;
    std::size_t bytes = 0;
    if (TWINBENCH_CU(cuMemGetAddressRange)(&start, &bytes, *call.as<CUdeviceptr*>()) ==
        CUDA_SUCCESS)
      add_unfilled(call, start, bytes, CudaBuffer::Home::device)->is_shared = true;
  } else {
    // Which memory has that handle is not followed.
    allocations().shares_handles = true;
    for (const auto& buffer : all_buffers()) buffer->is_shared = true;
  }
}

void forget_memory(CUcontext context) {
  const std::lock_guard lock(allocations().mutex);
  allocations().own_streams.erase(context);
  std::erase_if(allocations().swapped, [&](const auto& entry) { return entry.second == context; });
  std::erase_if(allocations().buffers,
                [&](const auto& entry) { return entry.second->context == context; });
}

}  // namespace twinbench::watch
