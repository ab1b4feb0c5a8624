#include <fmt/format.h>

#include <mutex>
#include <type_traits>

#include "backends/cuda/describe.hpp"
#include "backends/cuda/launch.hpp"
#include "backends/discovery.hpp"
#include "platform/system.hpp"

namespace twinbench {
namespace cuda {
namespace {

DeviceError::Kind kind_of(cudaError_t status) {
  switch (status) {
    case cudaErrorMemoryAllocation:
      return DeviceError::Kind::allocation;
    case cudaErrorLaunchTimeout:
      return DeviceError::Kind::watchdog;
    case cudaErrorIllegalAddress:
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidAddressSpace:
      return DeviceError::Kind::illegal_access;
    case cudaErrorDevicesUnavailable:
      return DeviceError::Kind::busy;
    case cudaErrorNoKernelImageForDevice:
    case cudaErrorUnsupportedPtxVersion:
      return DeviceError::Kind::unsupported;
    default:
      return DeviceError::Kind::other;
  }
}

// A release can only repeat a sticky error, which the next checked call reports.
template <auto Release>
struct Releaser {
  template <typename Handle>
  void operator()(Handle handle) const {
    const DriverCall in_driver;
    Release(handle);
  }
};

template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;
using Stream = Owned<cudaStream_t, cudaStreamDestroy>;
using Event = Owned<cudaEvent_t, cudaEventDestroy>;

Stream make_stream() {
  cudaStream_t stream = nullptr;
  TWINBENCH_CUDA_CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  TWINBENCH_CUDA_CHECK(cudaEventCreateWithFlags(&event, flags));
  return Event(event);
}

class CudaBuffer final : public Buffer {
 public:
  explicit CudaBuffer(std::uint64_t bytes) : size_(bytes) {
    void* memory = nullptr;
    TWINBENCH_CUDA_CHECK(cudaMalloc(&memory, std::max<std::uint64_t>(bytes, 1)));
    memory_.reset(memory);
  }
  std::uint64_t size() const override { return size_; }
  void* get() const { return memory_.get(); }

 private:
  std::uint64_t size_;
  Owned<void*, cudaFree> memory_;
};

class CudaPinnedMemory final : public PinnedMemory {
 public:
  explicit CudaPinnedMemory(std::size_t bytes) : size_(bytes) {
    void* memory = nullptr;
    TWINBENCH_CUDA_CHECK(cudaMallocHost(&memory, std::max<std::size_t>(bytes, 1)));
    memory_.reset(memory);
  }
  std::span<std::byte> bytes() override { return {static_cast<std::byte*>(memory_.get()), size_}; }

 private:
  std::size_t size_;
  Owned<void*, cudaFreeHost> memory_;
};

class CudaUpload final : public Upload {
 public:
  explicit CudaUpload(cudaStream_t stream) : done_(make_event(cudaEventDisableTiming)) {
    TWINBENCH_CUDA_CHECK(cudaEventRecord(done_.get(), stream));
  }
  ~CudaUpload() override { Releaser<cudaEventSynchronize>()(done_.get()); }
  void wait() override { TWINBENCH_CUDA_CHECK(cudaEventSynchronize(done_.get())); }

 private:
  Event done_;
};

std::byte* at(const Buffer& buffer, std::uint64_t offset, std::uint64_t bytes) {
  if (offset > buffer.size() || bytes > buffer.size() - offset) {
    throw std::logic_error("a copy or fill reaches past its buffer");
  }
  return pointer<std::byte>(buffer) + offset;
}

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int ordinal) : ordinal_(ordinal), info_(describe(ordinal)) {
    select();
    work_ = make_stream();
    copies_ = make_stream();
    start_ = make_event(cudaEventDefault);
    stop_ = make_event(cudaEventDefault);
  }

  const DeviceInfo& info() const override { return info_; }

  std::uint64_t free_memory() override {
    std::size_t free = 0;
    std::size_t total = 0;
    select();
    TWINBENCH_CUDA_CHECK(cudaMemGetInfo(&free, &total));
    return info_.shares_host_memory ? std::min(free, platform::available_memory()) : free;
  }

  std::unique_ptr<Buffer> allocate(std::uint64_t bytes) override {
    select();
    return std::make_unique<CudaBuffer>(bytes);
  }

  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override {
    select();
    return std::make_unique<CudaPinnedMemory>(bytes);
  }

  void write(Buffer& to, std::uint64_t offset, std::span<const std::byte> from) override {
    copy(at(to, offset, from.size()), from.data(), from.size(), cudaMemcpyHostToDevice);
  }

  void read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to) override {
    copy(to.data(), at(from, offset, to.size()), to.size(), cudaMemcpyDeviceToHost);
  }

  std::unique_ptr<Upload> start_upload(Buffer& to, std::uint64_t offset,
                                       std::span<const std::byte> from) override {
    select();
    TWINBENCH_CUDA_CHECK(cudaMemcpyAsync(at(to, offset, from.size()), from.data(), from.size(),
                                         cudaMemcpyHostToDevice, copies_.get()));
    return std::make_unique<CudaUpload>(copies_.get());
  }

  void enqueue_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                    std::uint8_t value) override {
    select();
    TWINBENCH_CUDA_CHECK(cudaMemsetAsync(at(buffer, offset, bytes), value, bytes, work_.get()));
  }

  LaunchTime timed(const std::function<void()>& enqueue) override {
    select();
    TWINBENCH_CUDA_CHECK(cudaEventRecord(start_.get(), work_.get()));
    enqueue();
    TWINBENCH_CUDA_CHECK(cudaEventRecord(stop_.get(), work_.get()));
    TWINBENCH_CUDA_CHECK(cudaEventSynchronize(stop_.get()));
    float milliseconds = 0;
    TWINBENCH_CUDA_CHECK(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
    return {milliseconds * 1e-3};
  }

  cudaStream_t work_stream() const {
    select();
    return work_.get();
  }

 private:
  // The current device is a property of the calling thread.
  void select() const { TWINBENCH_CUDA_CHECK(cudaSetDevice(ordinal_)); }

  void copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind direction) {
    // Otherwise each reader would also wait for the copies queued after its own.
    const std::lock_guard one_at_a_time(copy_mutex_);
    select();
    TWINBENCH_CUDA_CHECK(cudaMemcpyAsync(to, from, bytes, direction, work_.get()));
    TWINBENCH_CUDA_CHECK(cudaStreamSynchronize(work_.get()));
  }

  int ordinal_;
  DeviceInfo info_;
  Stream work_;
  Stream copies_;
  Event start_;
  Event stop_;
  std::mutex copy_mutex_;
};

}  // namespace

void check(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  const std::string_view text = call;
  throw DeviceError(kind_of(status),
                    fmt::format("{} failed at {}:{}: {} ({})", text.substr(0, text.find('(')), file,
                                line, cudaGetErrorString(status), cudaGetErrorName(status)));
}

cudaStream_t stream(Device& device) {
  return dynamic_cast<CudaDevice&>(device.native()).work_stream();
}

void* address(const Buffer& buffer) {
  return dynamic_cast<const CudaBuffer&>(buffer).get();
}

}  // namespace cuda

std::unique_ptr<Device> open_device(Cuda, std::size_t index) {
  return std::make_unique<cuda::CudaDevice>(static_cast<int>(index));
}

}  // namespace twinbench
