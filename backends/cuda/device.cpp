// The Device interface through CUDA's driver API: one stream for work, and one for uploads.

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "backends/cuda/api.hpp"
#include "backends/discovery.hpp"
#include "platform/system.hpp"

namespace twinbench::cuda {
namespace {

// A release can only repeat a sticky error, which the next checked call reports.
struct Release {
  void operator()(CUstream stream) const { TWINBENCH_CUDA_TRY(cuStreamDestroy, stream); }
  void operator()(CUevent event) const { TWINBENCH_CUDA_TRY(cuEventDestroy, event); }
  void operator()(CUmodule module) const { TWINBENCH_CUDA_TRY(cuModuleUnload, module); }
};
using Stream = std::unique_ptr<CUstream_st, Release>;
using Event = std::unique_ptr<CUevent_st, Release>;
using Module = std::unique_ptr<CUmod_st, Release>;

Stream make_stream() {
  CUstream stream = nullptr;
  TWINBENCH_CUDA(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  return Stream(stream);
}

Event make_event(unsigned flags) {
  CUevent event = nullptr;
  TWINBENCH_CUDA(cuEventCreate, &event, flags);
  return Event(event);
}

// Throws if the card's mode explains why it is unavailable.
void refuse_by_compute_mode(CUdevice card) {
  int mode = CU_COMPUTEMODE_DEFAULT;
  TWINBENCH_CUDA(cuDeviceGetAttribute, &mode, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, card);
  if (mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS) {
    throw DeviceError(DeviceError::Kind::busy,
                      "the card serves one process at a time, and has one");
  }
  if (mode == CU_COMPUTEMODE_PROHIBITED) {
    throw DeviceError(DeviceError::Kind::host,
                      "the card's compute mode is 'prohibited'. Fix: nvidia-smi -c DEFAULT");
  }
}

// The card's primary context, which CUDA's own libraries use too.
class Context {
 public:
  explicit Context(CUdevice card) : card_(card) {
    const CUresult status = TWINBENCH_CUDA_TRY(cuDevicePrimaryCtxRetain, &context_, card);
    if (status == CUDA_ERROR_DEVICE_UNAVAILABLE) refuse_by_compute_mode(card);
    check(status, "cuDevicePrimaryCtxRetain", __FILE_NAME__, __LINE__);
    select();
  }
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~Context() { TWINBENCH_CUDA_TRY(cuDevicePrimaryCtxRelease, card_); }

  // The current context is a property of the calling thread.
  void select() const { TWINBENCH_CUDA(cuCtxSetCurrent, context_); }
  CUcontext handle() const { return context_; }
  CUdevice card() const { return card_; }

 private:
  CUdevice card_;
  CUcontext context_ = nullptr;
};

CUdeviceptr address_in(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes) {
  if (offset > buffer.size() || bytes > buffer.size() - offset) {
    throw std::logic_error("a copy, fill or view reaches past its buffer");
  }
  return address(buffer) + offset;
}

class CudaView : public Buffer {
 public:
  CudaView(CUdeviceptr start, std::uint64_t bytes) : start_(start), size_(bytes) {}
  std::uint64_t size() const override { return size_; }
  std::unique_ptr<Buffer> view(std::uint64_t offset, std::uint64_t bytes) override {
    return std::make_unique<CudaView>(address_in(*this, offset, bytes), bytes);
  }
  const CUdeviceptr& start() const { return start_; }

 private:
  CUdeviceptr start_;
  std::uint64_t size_;
};

class CudaBuffer final : public CudaView {
 public:
  using CudaView::CudaView;
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~CudaBuffer() override { TWINBENCH_CUDA_TRY(cuMemFree, start()); }
};

class CudaPinnedMemory final : public PinnedMemory {
 public:
  explicit CudaPinnedMemory(std::size_t bytes) : size_(bytes) {
    TWINBENCH_CUDA(cuMemAllocHost, &memory_, std::max<std::size_t>(bytes, 1));
  }
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~CudaPinnedMemory() override { TWINBENCH_CUDA_TRY(cuMemFreeHost, memory_); }
  std::span<std::byte> bytes() override { return {static_cast<std::byte*>(memory_), size_}; }

 private:
  std::size_t size_;
  void* memory_ = nullptr;
};

class CudaUpload final : public Upload {
 public:
  explicit CudaUpload(CUstream stream) : done_(make_event(CU_EVENT_DISABLE_TIMING)) {
    TWINBENCH_CUDA(cuEventRecord, done_.get(), stream);
  }
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~CudaUpload() override { TWINBENCH_CUDA_TRY(cuEventSynchronize, done_.get()); }
  void wait() override { TWINBENCH_CUDA(cuEventSynchronize, done_.get()); }

 private:
  Event done_;
};

class CudaKernel final : public LoadedKernel {
 public:
  CudaKernel(CUmodule module, const std::string& name, CUstream stream) : stream_(stream) {
    TWINBENCH_CUDA(cuModuleGetFunction, &function_, module, name.c_str());
    TWINBENCH_CUDA(cuFuncGetAttribute, &largest_group_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                   function_);
    TWINBENCH_CUDA(cuFuncGetAttribute, &built_for_, CU_FUNC_ATTRIBUTE_PTX_VERSION, function_);
  }

  // As dialect.h has it: toolkits before 12.4 lack what came with sm_89.
  unsigned ptx_level() const override {
    return CUDA_VERSION < 12040 ? std::min(built_for_, 86) : built_for_;
  }

  std::uint64_t max_group_size(std::size_t /*dimension*/) const override { return largest_group_; }

  void enqueue(const Grid& grid, std::span<const Argument> arguments) override {
    if (grid.local_bytes > allowed_local_bytes_) {
      TWINBENCH_CUDA(cuFuncSetAttribute, function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                     grid.local_bytes);
      allowed_local_bytes_ = grid.local_bytes;
    }
    std::vector<const void*> places;
    for (const auto& [buffer, value] : arguments) {
      places.push_back(value.data());
      if (buffer != nullptr) places.back() = &dynamic_cast<const CudaView&>(*buffer).start();
    }
    TWINBENCH_CUDA(cuLaunchKernel, function_, grid.groups, 1, 1, grid.group_size, grid.group_height,
                   1, grid.local_bytes, stream_, const_cast<void**>(places.data()), nullptr);
  }

 private:
  CUstream stream_;
  CUfunction function_ = nullptr;
  int largest_group_ = 0;
  int built_for_ = 0;
  std::size_t allowed_local_bytes_ = 48 << 10;  // more has to be asked for
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(CUdevice card) : info_(describe(card)), context_(card) {}
  // Its modules and streams are released in the current context, which may be a peer's.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~CudaDevice() override {
    peers_.clear();
    TWINBENCH_CUDA_TRY(cuCtxSetCurrent, context_.handle());
  }

  const DeviceInfo& info() const override { return info_; }

  std::uint64_t free_memory() override {
    std::size_t free = 0;
    std::size_t total = 0;
    context_.select();
    TWINBENCH_CUDA(cuMemGetInfo, &free, &total);
    return info_.shares_host_memory ? std::min(free, platform::available_memory())
                                    : info_.within_budget(free);
  }

  std::unique_ptr<Buffer> allocate(std::uint64_t bytes) override {
    CUdeviceptr start = 0;
    context_.select();
    TWINBENCH_CUDA(cuMemAlloc, &start, std::max<std::uint64_t>(bytes, 1));
    return std::make_unique<CudaBuffer>(start, bytes);
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    context_.select();
    return std::make_unique<CudaPinnedMemory>(bytes);
  }

  void write(Buffer& to, std::uint64_t offset, std::span<const std::byte> from) override {
    if (from.empty()) return;
    TWINBENCH_CUDA(cuMemcpyHtoDAsync, address_in(to, offset, from.size()), from.data(), from.size(),
                   work_stream());
    TWINBENCH_CUDA(cuStreamSynchronize, work_.get());
  }

  void read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to) override {
    if (to.empty()) return;
    // Otherwise each reader would also wait for the copies queued after its own.
    const std::lock_guard one_at_a_time(read_mutex_);
    TWINBENCH_CUDA(cuMemcpyDtoHAsync, to.data(), address_in(from, offset, to.size()), to.size(),
                   work_stream());
    TWINBENCH_CUDA(cuStreamSynchronize, work_.get());
  }

  std::unique_ptr<Upload> start_upload(Buffer& to, std::uint64_t offset,
                                       std::span<const std::byte> from) override {
    context_.select();
    TWINBENCH_CUDA(cuMemcpyHtoDAsync, address_in(to, offset, from.size()), from.data(), from.size(),
                   copies_.get());
    return std::make_unique<CudaUpload>(copies_.get());
  }

  void enqueue_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                    std::uint8_t value) override {
    TWINBENCH_CUDA(cuMemsetD8Async, address_in(buffer, offset, bytes), value, bytes, work_stream());
  }

  std::unique_ptr<LoadedKernel> load(const Program& program, const std::string& /*definitions*/,
                                     const std::string& kernel) override {
    // The driver compiles the PTX for a card that is newer than the fatbin's machine code.
    const Compilation compilation;
    context_.select();
    Module& module = modules_[&program];
    if (!module) {
      CUmodule loaded = nullptr;
      TWINBENCH_CUDA(cuModuleLoadData, &loaded, program.fatbin.data());
      module.reset(loaded);
    }
    return std::make_unique<CudaKernel>(module.get(), kernel, work_.get());
  }

  std::unique_ptr<MatrixLibrary> load_matrix_library() override { return load_cublas(*this); }
  std::unique_ptr<Collective> load_collective() override { return load_nccl(*this); }

  LaunchTime timed(const std::function<void()>& enqueue) override {
    compiled_ = false;
    TWINBENCH_CUDA(cuEventRecord, start_.get(), work_stream());
    enqueue();
    TWINBENCH_CUDA(cuEventRecord, stop_.get(), work_stream());
    TWINBENCH_CUDA(cuEventSynchronize, stop_.get());
    float milliseconds = 0;
    TWINBENCH_CUDA(cuEventElapsedTime, &milliseconds, start_.get(), stop_.get());
    return {milliseconds * 1e-3, compiled_};
  }

  std::vector<Device*> peers() override {
    std::vector<Device*> all;
    for (const auto& peer : peers_) all.push_back(peer.get());
    return all;
  }

  PeerAccess reach(Device& peer) override {
    const Context& theirs = dynamic_cast<CudaDevice&>(peer).context_;
    if (theirs.card() == context_.card()) return {PeerAccess::Kind::by_driver};
    int can = 0;
    TWINBENCH_CUDA(cuDeviceCanAccessPeer, &can, context_.card(), theirs.card());
    if (can == 0) return {};
    context_.select();
    const CUresult status = TWINBENCH_CUDA_TRY(cuCtxEnablePeerAccess, theirs.handle(), 0);
    // Without a switch, a card has eight peers at most.
    if (status == CUDA_ERROR_TOO_MANY_PEERS || status == CUDA_ERROR_PEER_ACCESS_UNSUPPORTED)
      return {};
    if (status != CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED)
      check(status, "cuCtxEnablePeerAccess", __FILE_NAME__, __LINE__);
    const auto of_link = [&](CUdevice_P2PAttribute attribute) {
      int value = 0;
      TWINBENCH_CUDA(cuDeviceGetP2PAttribute, &value, attribute, context_.card(), theirs.card());
      return value;
    };
    // CUDA does not name the link, but PCIe carries only some of its atomic operations.
    const bool has_atomics = of_link(CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED) != 0;
    return {has_atomics ? PeerAccess::Kind::nvlink : PeerAccess::Kind::pcie,
            of_link(CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK)};
  }

  std::unique_ptr<Upload> start_send(const Buffer& from, Device& peer, const Buffer& to,
                                     std::uint64_t offset, std::uint64_t bytes) override {
    context_.select();
    Stream& stream = sends_[&peer];
    if (!stream) stream = make_stream();
    TWINBENCH_CUDA(cuMemcpyPeerAsync, address_in(to, offset, bytes),
                   dynamic_cast<CudaDevice&>(peer).context_.handle(),
                   address_in(from, offset, bytes), context_.handle(), bytes, stream.get());
    return std::make_unique<CudaUpload>(stream.get());
  }

  void add_peer(CUdevice card) {
    peers_.push_back(std::make_unique<CudaDevice>(card));
    context_.select();
  }

  void note_compilation() { compiled_ = true; }

  CUstream work_stream() const {
    context_.select();
    return work_.get();
  }

 private:
  DeviceInfo info_;
  Context context_;
  Stream work_ = make_stream();
  Stream copies_ = make_stream();
  Event start_ = make_event(CU_EVENT_DEFAULT);
  Event stop_ = make_event(CU_EVENT_DEFAULT);
  std::map<const Program*, Module> modules_;
  std::vector<std::unique_ptr<CudaDevice>> peers_;
  std::map<const Device*, Stream> sends_;
  std::mutex read_mutex_;
  bool compiled_ = false;  // since `timed` began
};

}  // namespace

CUstream stream(Device& device) {
  return dynamic_cast<CudaDevice&>(device).work_stream();
}

void note_compilation(Device& device) {
  dynamic_cast<CudaDevice&>(device).note_compilation();
}

CUdeviceptr address(const Buffer& buffer) {
  return dynamic_cast<const CudaView&>(buffer).start();
}

std::size_t count_devices() {
  int count = 0;
  TWINBENCH_CUDA(cuInit, 0);
  TWINBENCH_CUDA(cuDeviceGetCount, &count);
  return count;
}

std::unique_ptr<Device> open_device(std::size_t index, const std::vector<std::size_t>& peers) {
  const auto card_at = [](std::size_t at) {
    CUdevice card = 0;
    TWINBENCH_CUDA(cuDeviceGet, &card, static_cast<int>(at));
    return card;
  };
  TWINBENCH_CUDA(cuInit, 0);
  auto device = std::make_unique<CudaDevice>(card_at(index));
  for (const std::size_t peer : peers) device->add_peer(card_at(peer));
  return device;
}

}  // namespace twinbench::cuda
