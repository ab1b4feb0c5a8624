#include "backends/opencl/device.hpp"

#include <algorithm>
#include <limits>

#include "platform/system.hpp"
#include "programs/byte_fill.hpp"

namespace twinbench::opencl {
namespace {

// OpenCL has no call that pins memory; drivers pin the buffers that they allocate for the host.
class MappedMemory final : public PinnedMemory {
 public:
  MappedMemory(const cl::Context& context, cl::CommandQueue& queue, std::size_t bytes)
      : queue_(queue), size_(bytes) {
    const std::size_t allocated = std::max<std::size_t>(bytes, 1);
    memory_ = create<cl::Buffer>("clCreateBuffer", context,
                                 cl_mem_flags{CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR}, allocated,
                                 static_cast<void*>(nullptr));
    cl_int status = CL_SUCCESS;
    address_ = queue.enqueueMapBuffer(memory_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, allocated,
                                      nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer", __FILE_NAME__, __LINE__);
  }

  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~MappedMemory() override {
    if (queue_.enqueueUnmapMemObject(memory_, address_) == CL_SUCCESS) queue_.finish();
  }

  std::span<std::byte> bytes() override { return {static_cast<std::byte*>(address_), size_}; }

 private:
  cl::CommandQueue& queue_;
  std::size_t size_;
  cl::Buffer memory_;
  void* address_ = nullptr;
};

class ClUpload final : public Upload {
 public:
  explicit ClUpload(cl::Event done) : done_(std::move(done)) {}
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~ClUpload() override {
    if (done_() != nullptr) done_.wait();
  }
  void wait() override {
    if (done_() != nullptr) TWINBENCH_CL_CHECK(done_.wait());
  }

 private:
  cl::Event done_;  // null for an empty copy
};

cl::CommandQueue make_queue(const cl::Context& context, const cl::Device& device) {
  return create<cl::CommandQueue>("clCreateCommandQueue", context, device,
                                  cl_command_queue_properties{0});
}

// Where the driver refuses profiling, its events have no times, and the host's clock is used.
cl::CommandQueue make_timed_queue(const cl::Context& context, const cl::Device& device) {
  cl_int status = CL_SUCCESS;
  cl::CommandQueue queue(context, device, CL_QUEUE_PROFILING_ENABLE, &status);
  if (status == CL_INVALID_QUEUE_PROPERTIES || status == CL_INVALID_VALUE) {
    return make_queue(context, device);
  }
  check(status, "clCreateCommandQueue", __FILE_NAME__, __LINE__);
  return queue;
}

// clEnqueueFillBuffer came with OpenCL 1.2, and an old platform has no entry for it at all.
bool has_fill(const cl::Device& device) {
  const cl::Platform platform(info_of<cl_platform_id>(device, CL_DEVICE_PLATFORM));
  return std::min(info_of<std::string>(platform, CL_PLATFORM_VERSION),
                  info_of<std::string>(device, CL_DEVICE_VERSION)) >= "OpenCL 1.2";
}

}  // namespace

std::unique_ptr<Buffer> ClBuffer::view(std::uint64_t offset, std::uint64_t bytes) {
  const cl_buffer_region region{offset, std::max<std::size_t>(bytes, 1)};
  cl_int status = CL_SUCCESS;
  cl::Buffer part = memory_.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
  check(status, "clCreateSubBuffer", __FILE_NAME__, __LINE__);
  return std::make_unique<ClBuffer>(std::move(part), bytes);
}

ClDevice::ClDevice(cl::Context context, cl::Device handle, DeviceInfo info)
    : handle_(std::move(handle)),
      info_(std::move(info)),
      context_(std::move(context)),
      work_(make_timed_queue(context_, handle_)),
      copies_(make_queue(context_, handle_)),
      has_fill_(has_fill(handle_)) {}

std::uint64_t ClDevice::free_memory() {
  if (info_.shares_host_memory) return std::min(info_.memory_bytes, platform::available_memory());
  // ROCm puts a buffer that does not fit into the host's memory, and the card would go untested.
  constexpr cl_device_info kFreeKibibytesAmd = 0x4039;  // in all, and in the largest block
  if (const auto free = optional_info<std::array<std::size_t, 2>>(handle_, kFreeKibibytesAmd)) {
    return info_.within_budget(std::min<std::uint64_t>(info_.memory_bytes, free->front() * 1024));
  }
  // OpenCL does not say what is free; a tenth is left for the driver and a desktop.
  return info_.within_budget(
      std::min(info_.memory_bytes, told_free_memory_().value_or(info_.memory_bytes / 10 * 9)));
}

std::unique_ptr<Buffer> ClDevice::allocate(std::uint64_t bytes) {
  return std::make_unique<ClBuffer>(
      create<cl::Buffer>("clCreateBuffer", context_, cl_mem_flags{CL_MEM_READ_WRITE},
                         std::max<std::size_t>(bytes, 1), static_cast<void*>(nullptr)),
      bytes);
}

std::unique_ptr<PinnedMemory> ClDevice::allocate_pinned(std::size_t bytes) {
  return std::make_unique<MappedMemory>(context_, work_, bytes);
}

void ClDevice::write(Buffer& to, std::uint64_t offset, std::span<const std::byte> from) {
  if (from.empty()) return;
  TWINBENCH_CL_CHECK(
      work_.enqueueWriteBuffer(ClBuffer::of(to), CL_TRUE, offset, from.size(), from.data()));
  // A blocking write promises only that the source can be reused.
  TWINBENCH_CL_CHECK(work_.finish());
}

void ClDevice::read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to) {
  if (to.empty()) return;
  const std::lock_guard one_at_a_time(read_mutex_);
  TWINBENCH_CL_CHECK(
      work_.enqueueReadBuffer(ClBuffer::of(from), CL_TRUE, offset, to.size(), to.data()));
}

std::unique_ptr<Upload> ClDevice::start_upload(Buffer& to, std::uint64_t offset,
                                               std::span<const std::byte> from) {
  if (from.empty()) return std::make_unique<ClUpload>(cl::Event());
  cl::Event done;
  TWINBENCH_CL_CHECK(copies_.enqueueWriteBuffer(ClBuffer::of(to), CL_FALSE, offset, from.size(),
                                                from.data(), nullptr, &done));
  auto upload = std::make_unique<ClUpload>(std::move(done));
  TWINBENCH_CL_CHECK(copies_.flush());
  return upload;
}

void ClDevice::add_peer(cl::Device handle, DeviceInfo info) {
  peers_.push_back(std::make_unique<ClDevice>(context_, std::move(handle), std::move(info)));
}

std::vector<Device*> ClDevice::peers() {
  std::vector<Device*> all;
  for (const auto& peer : peers_) all.push_back(peer.get());
  return all;
}

std::unique_ptr<Upload> ClDevice::start_send(const Buffer& from, Device& peer, const Buffer& to,
                                             std::uint64_t offset, std::uint64_t bytes) {
  // A driver moves buffers to the device of the queue, so only the peer's sends the data that way.
  cl::CommandQueue& queue = sends_[&peer];
  if (queue() == nullptr) queue = make_queue(context_, dynamic_cast<ClDevice&>(peer).handle());
  cl::Event done;
  TWINBENCH_CL_CHECK(queue.enqueueCopyBuffer(ClBuffer::of(from), ClBuffer::of(to), offset, offset,
                                             bytes, nullptr, &done));
  auto send = std::make_unique<ClUpload>(std::move(done));
  TWINBENCH_CL_CHECK(queue.flush());
  return send;
}

void ClDevice::enqueue_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                            std::uint8_t value) {
  if (bytes == 0) return;
  // NVIDIA's fill never ends in a buffer of 35 GiB, which has more patterns than an int counts.
  const std::uint64_t width = (offset | bytes) % 16 == 0 ? 16 : (offset | bytes) % 4 == 0 ? 4 : 1;
  if (!has_fill_ || (offset + bytes) / width > std::numeric_limits<std::int32_t>::max())
    return enqueue_own_fill(buffer, offset, bytes, value);
  const auto fill_with = [&](auto pattern) {
    cl::Event event;
    TWINBENCH_CL_CHECK(
        work_.enqueueFillBuffer(ClBuffer::of(buffer), pattern, offset, bytes, nullptr, &event));
    events_.push_back(std::move(event));
  };
  // Drivers fill faster with a wider pattern.
  const cl_uint word = cl_uint{0x01010101} * value;
  if (width == sizeof(cl_uint4)) {
    fill_with(cl_uint4{{word, word, word, word}});
  } else if (width == sizeof word) {
    fill_with(word);
  } else {
    fill_with(cl_uchar{value});
  }
}

void ClDevice::enqueue_own_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                                std::uint8_t value) {
  constexpr std::uint64_t kMostBytes = 4ULL << 30;  // keeps a grid below 2^31 work-items
  if (!own_fill_) own_fill_.emplace(*this, programs::byte_fill, "fill_bytes");
  for (std::uint64_t begin = offset; begin < offset + bytes; begin += kMostBytes) {
    const std::uint64_t end = std::min(begin + kMostBytes, offset + bytes);
    // The ragged ends may each lie in a word of their own.
    own_fill_->launch(own_fill_->grid_for((end - begin) / 8 + 2), buffer, begin, end,
                      std::uint64_t{0x0101010101010101} * value);
  }
}

void ClDevice::enqueue_kernel(const cl::Kernel& kernel, const Grid& grid, bool may_compile) {
  if (may_compile && !compilation_) compilation_.emplace();
  const auto extent = [height = grid.group_height](std::size_t width) {
    return height == 1 ? cl::NDRange(width) : cl::NDRange(width, height);
  };
  cl::Event event;
  TWINBENCH_CL_CHECK(work_.enqueueNDRangeKernel(kernel, cl::NullRange,
                                                extent(grid.groups * grid.group_size),
                                                extent(grid.group_size), nullptr, &event));
  events_.push_back(std::move(event));
}

LaunchTime ClDevice::timed(const std::function<void()>& enqueue) {
  events_.clear();
  try {
    enqueue();
    const LaunchTime time{wait_for_events(), compilation_.has_value()};
    compilation_.reset();
    return time;
  } catch (...) {
    compilation_.reset();
    throw;
  }
}

double ClDevice::wait_for_events() {
  TWINBENCH_CL_CHECK(work_.finish());
  double seconds = 0;
  for (const cl::Event& event : events_) {
    // clFinish succeeds even where a command was aborted.
    const auto state = info_of<cl_int>(event, CL_EVENT_COMMAND_EXECUTION_STATUS);
    check(std::min(state, CL_SUCCESS), "a queued command", __FILE_NAME__, __LINE__);
    // A driver without times is no reason to fail: 0 makes the harness use the host's clock.
    cl_ulong start = 0;
    cl_ulong end = 0;
    if (event.getProfilingInfo(CL_PROFILING_COMMAND_START, &start) == CL_SUCCESS &&
        event.getProfilingInfo(CL_PROFILING_COMMAND_END, &end) == CL_SUCCESS) {
      seconds += static_cast<double>(static_cast<cl_long>(end - start)) * 1e-9;
    }
  }
  return seconds;
}

}  // namespace twinbench::opencl
