#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "platform/display.hpp"
#include "platform/names.hpp"

// One open CUDA or OpenCL device, as workloads see it: what it is, its memory, copies, kernels and
// timed waits. Nothing above backends/ needs to know which of the two it is.
namespace twinbench {

enum class Backend { cuda, opencl };
enum class DeviceType { gpu, cpu, accelerator };

// What the driver says of a device. None of it has been tested.
struct DeviceInfo {
  Backend backend = Backend::opencl;
  DeviceType type = DeviceType::gpu;
  std::string name;
  std::string platform;
  std::string driver;
  std::string toolkit;
  std::optional<std::string> uuid;
  std::optional<std::string> pci;
  bool lacks_pci_domain = false;  // so `pci` has 0 for it
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_buffer_bytes = 0;
  std::uint64_t cache_bytes = 0;
  std::uint64_t local_memory_bytes = 0;  // for one work-group
  std::uint64_t most_local_bytes = 0;    // the same, if it may take the room of a cache
  std::uint64_t compute_units = 0;
  std::uint64_t max_group_size = 0;
  std::uint64_t int_vector_width = 1;  // 32-bit lanes that one work-item should fill
  std::uint64_t clock_mhz = 0;
  std::optional<double> peak_bytes_per_second;
  bool shares_host_memory = false;
  bool fp64 = false;
  bool fp16 = false;              // a fused multiply-add that rounds to nearest and keeps denormals
  unsigned ptx_level = 0;         // the dialect's PTX_LEVEL, at most: see Kernel::ptx_level
  unsigned matrix_lanes = 0;      // the dialect's MATRIX_LANES
  bool embedded_profile = false;  // OpenCL's, whose arithmetic may be less exact
  std::optional<bool> watchdog;
  std::optional<bool> ecc;
  std::optional<platform::Luid> luid;
  bool manages_own_memory = false;  // its driver does, and not the system: NVIDIA's TCC mode

  // Whether the system may put the host's memory in place of the card's. Only a budget shows that.
  bool can_spill() const {
    return platform::kCardsHaveLuids && type != DeviceType::cpu && !shares_host_memory &&
           !manages_own_memory;
  }
  std::optional<platform::MemoryBudget> memory_budget() const {
    return luid && can_spill() ? platform::memory_budget(*luid) : std::nullopt;
  }
  std::uint64_t within_budget(std::uint64_t bytes) const {
    const auto budget = memory_budget();
    return budget ? std::min(bytes, budget->left()) : bytes;
  }
  // Nothing if it has none, or the system does not say.
  std::optional<double> watchdog_seconds() const {
    return watchdog.value_or(false) ? platform::watchdog_seconds() : std::nullopt;
  }
};

// An API call that failed. The text holds the call, its place and the driver's words.
class DeviceError : public std::runtime_error {
 public:
  enum class Kind {
    other,
    allocation,
    build,
    watchdog,
    illegal_access,
    uncorrected_ecc,
    busy,         // there is evidence that another process holds the device
    unavailable,  // what drivers say both of a broken card and of one that is held
    unsupported,  // this build cannot use the device through this driver
    host,         // the cause is in the host's software or in this build, and not in the device
  };
  DeviceError(Kind kind, const std::string& text) : std::runtime_error(text), kind_(kind) {}
  Kind kind() const { return kind_; }

 private:
  Kind kind_;
};

// Device memory. It must not outlive its device, nor must anything else that a device makes.
class Buffer {
 public:
  virtual ~Buffer() = default;
  virtual std::uint64_t size() const = 0;
  // A part of this buffer, which a kernel takes for a whole one. `offset` is a multiple of 4096.
  // A view must not outlive its buffer, and has no views of its own.
  virtual std::unique_ptr<Buffer> view(std::uint64_t offset, std::uint64_t bytes) = 0;
};

// Host memory that the device copies at full speed.
class PinnedMemory {
 public:
  virtual ~PinnedMemory() = default;
  virtual std::span<std::byte> bytes() = 0;
};

// A copy in flight. Its destructor waits too, so that the source can be freed after it.
class Upload {
 public:
  virtual ~Upload() = default;
  virtual void wait() = 0;
};

// A folder's kernels.cu and kernels.cl, as the build embeds them in "programs/<name>.hpp".
struct Program {
  std::string_view opencl_source;
  std::string_view fatbin;  // empty, like the next, in a build without CUDA
  // A line for each kernel of the fatbin: its name, then the size of each parameter.
  std::string_view signatures;
};

// The work-items of one launch.
struct Grid {
  std::uint64_t groups = 1;
  std::uint64_t group_size = 1;
  // For each group. CUDA declares it `extern __shared__`, and OpenCL as a last, local parameter.
  std::size_t local_bytes = 0;
  std::uint64_t group_height = 1;  // a second dimension, of the group alone
};

// A buffer or, if that is null, a plain value.
struct Argument {
  const Buffer* buffer = nullptr;
  std::span<const std::byte> value;
};

// A backend's side of a Kernel (kernel.hpp), which is what workloads use.
class LoadedKernel {
 public:
  virtual ~LoadedKernel() = default;
  virtual std::uint64_t max_group_size(std::size_t dimension) const = 0;
  virtual unsigned ptx_level() const = 0;
  virtual void enqueue(const Grid& grid, std::span<const Argument> arguments) = 0;
};

// The vendor's own matrix product, which users' programs call.
class MatrixLibrary {
 public:
  virtual ~MatrixLibrary() = default;
  virtual std::string name() const = 0;  // with its version
  virtual bool offers(unsigned format, std::uint64_t order) = 0;
  // Queues `rows` rows of C = A times B transposed, from `first_row` on. All three are square, and
  // stored row by row. A and B are in a format of formats.h, and C is in its accumulator's.
  virtual void enqueue(unsigned format, std::uint64_t order, const Buffer& a, const Buffer& b,
                       const Buffer& c, std::uint64_t first_row, std::uint64_t rows) = 0;
};

// Where a device and its peers stand among all that add up together.
struct Ranks {
  std::uint32_t first = 0;
  std::uint32_t all = 0;

  friend bool operator==(const Ranks&, const Ranks&) = default;
};

// The vendor's own sum over cards, which users' training runs call.
class Collective {
 public:
  virtual ~Collective() = default;
  virtual std::string name() const = 0;  // with its version
  // What all must be given to find each other. The one with rank 0 makes it.
  virtual std::string make_invitation() = 0;
  // Returns once all have joined.
  virtual void join(const std::string& invitation, Ranks ranks) = 0;
  // Leaves the sum of all ranks' 32-bit words in each of `sums`. The lists are by device.
  virtual void add_up(std::span<const Buffer* const> terms,
                      std::span<const Buffer* const> sums) = 0;
};

struct LaunchTime {
  double device_seconds = 0;  // as the device's events claim
  bool compiled = false;      // the driver may have compiled the kernel during the wait
};

// How a device reaches the memory of a peer.
struct PeerAccess {
  enum class Kind {
    none,       // copies go through the host, and kernels cannot reach it
    by_driver,  // which moves the data as it sees fit, and does not say how
    pcie,
    nvlink,
  };
  Kind kind = Kind::none;
  int rank = 0;  // among the host's links, of which 0 is the quickest
};

// One open device. Every call throws DeviceError on failure. Only `read` and `start_upload` may
// be called from several threads at once.
class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;
  // What could be allocated now; an estimate where the driver does not say.
  virtual std::uint64_t free_memory() = 0;
  // Whom to ask before it falls back on that estimate.
  using FreeMemorySource = std::function<std::optional<std::uint64_t>()>;
  virtual void learn_free_memory_from(const FreeMemorySource& /*source*/) {}

  virtual std::unique_ptr<Buffer> allocate(std::uint64_t bytes) = 0;
  virtual std::unique_ptr<PinnedMemory> allocate_pinned(std::size_t bytes) = 0;

  // These two return when the copy is done.
  virtual void write(Buffer& to, std::uint64_t offset, std::span<const std::byte> from) = 0;
  virtual void read(const Buffer& from, std::uint64_t offset, std::span<std::byte> to) = 0;
  // Overlaps with kernels and is not ordered with them: wait for it before launching on its data.
  virtual std::unique_ptr<Upload> start_upload(Buffer& to, std::uint64_t offset,
                                               std::span<const std::byte> from) = 0;
  // The driver's own fill, queued in order with kernels, reads and writes.
  virtual void enqueue_fill(Buffer& buffer, std::uint64_t offset, std::uint64_t bytes,
                            std::uint8_t value) = 0;

  // Builds or loads each program once, and keeps it. `definitions` go before OpenCL's source.
  virtual std::unique_ptr<LoadedKernel> load(const Program& program, const std::string& definitions,
                                             const std::string& kernel) = 0;
  // Says that `load` will be called, so that a slow compiler can work meanwhile.
  virtual void expect(const Program& /*program*/, const std::string& /*definitions*/) {}
  // Null where there is none, or it is not installed. Loading one takes a while.
  virtual std::unique_ptr<MatrixLibrary> load_matrix_library() { return nullptr; }
  // Likewise, for this device and then its peers.
  virtual std::unique_ptr<Collective> load_collective() { return nullptr; }
  // Calls `enqueue`, which launches kernels, and waits for them.
  virtual LaunchTime timed(const std::function<void()>& enqueue) = 0;

  // The devices that were opened with this one, which owns them. Any two of them all are peers.
  virtual std::vector<Device*> peers() { return {}; }
  std::vector<Device*> with_peers() {
    std::vector<Device*> all = peers();
    all.insert(all.begin(), this);
    return all;
  }
  // Lets this device's kernels take the peer's buffers, where there is a way.
  virtual PeerAccess reach(Device& /*peer*/) { return {}; }
  // Copies bytes of `from` to the same place in the peer's `to`, as start_upload would. Copies to
  // different peers overlap.
  virtual std::unique_ptr<Upload> start_send(const Buffer& /*from*/, Device& /*peer*/,
                                             const Buffer& /*to*/, std::uint64_t /*offset*/,
                                             std::uint64_t /*bytes*/) {
    throw std::logic_error("this device has no peers");
  }
};

}  // namespace twinbench
