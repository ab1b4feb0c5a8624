#pragma once

#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "backends/driver_call.hpp"
#include "backends/kernel.hpp"
#include "backends/opencl/api.hpp"

// The Device interface through OpenCL 1.1 or later: one queue for work, and one for uploads.
namespace twinbench::opencl {

class ClBuffer final : public Buffer {
 public:
  ClBuffer(cl::Buffer memory, std::uint64_t size) : memory_(std::move(memory)), size_(size) {}
  std::uint64_t size() const override { return size_; }
  std::unique_ptr<Buffer> view(std::uint64_t offset, std::uint64_t bytes) override;
  static const cl::Buffer& of(const Buffer& buffer) {
    return dynamic_cast<const ClBuffer&>(buffer).memory_;
  }

 private:
  cl::Buffer memory_;
  std::uint64_t size_;
};

struct BuiltProgram {
  cl::Program program;
  std::future<cl::Program> coming;  // while another thread builds it
  // Each kernel, group shape and kind of grid that has run, and so has been compiled for.
  std::set<std::tuple<std::string, std::uint64_t, std::uint64_t, bool>> launched;
};

class ClDevice final : public Device {
 public:
  ClDevice(cl::Context context, cl::Device handle, DeviceInfo info);
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~ClDevice() override { work_.finish(); }

  const DeviceInfo& info() const override { return info_; }
  std::uint64_t free_memory() override;
  void learn_free_memory_from(const FreeMemorySource& source) override {
    told_free_memory_ = source;
  }
  std::unique_ptr<Buffer> allocate(std::uint64_t bytes) override;
  std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) override;
  void write(Buffer& to, std::uint64_t offset, std::span<const std::byte> from) override;
  void read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to) override;
  std::unique_ptr<Upload> start_upload(Buffer& to, std::uint64_t offset,
                                       std::span<const std::byte> from) override;
  void enqueue_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                    std::uint8_t value) override;
  std::unique_ptr<LoadedKernel> load(const Program& program, const std::string& definitions,
                                     const std::string& kernel) override;
  void expect(const Program& program, const std::string& definitions) override;
  LaunchTime timed(const std::function<void()>& enqueue) override;
  std::vector<Device*> peers() override;
  PeerAccess reach(Device& /*peer*/) override { return {PeerAccess::Kind::by_driver}; }
  std::unique_ptr<Upload> start_send(const Buffer& from, Device& peer, const Buffer& to,
                                     std::uint64_t offset, std::uint64_t bytes) override;

  void add_peer(cl::Device handle, DeviceInfo info);  // of the same context
  const cl::Device& handle() const { return handle_; }
  const cl::Context& context() const { return context_; }
  void enqueue_kernel(const cl::Kernel& kernel, const Grid& grid, bool may_compile);

 private:
  void enqueue_own_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                        std::uint8_t value);
  double wait_for_events();

  cl::Device handle_;
  DeviceInfo info_;
  FreeMemorySource told_free_memory_ = [] { return std::nullopt; };
  cl::Context context_;
  cl::CommandQueue work_;
  cl::CommandQueue copies_;
  bool has_fill_;
  std::mutex read_mutex_;
  std::map<std::string, BuiltProgram> programs_;  // by source
  std::vector<cl::Event> events_;                 // of the commands since `timed` began
  std::optional<Compilation> compilation_;
  std::optional<Kernel> own_fill_;  // where the driver's will not do
  std::vector<std::unique_ptr<ClDevice>> peers_;
  std::map<const Device*, cl::CommandQueue> sends_;
};

}  // namespace twinbench::opencl
