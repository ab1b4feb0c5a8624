// Collective through NCCL, found at run time.

#include <fmt/format.h>

#include <bit>

#include "backends/collectives/nccl_calls.hpp"
#include "backends/cuda/api.hpp"
#include "platform/names.hpp"
#include "platform/valid_utf8.hpp"

namespace twinbench::cuda {
namespace {

using platform::kNcclLibrary;

#define NCCL_TRY(function, ...) TWINBENCH_DRIVER_CALL(kNcclLibrary, function, __VA_ARGS__)
#define NCCL(function, ...) check_nccl(NCCL_TRY(function, __VA_ARGS__), #function)

void check_nccl(ncclResult_t status, const char* call) {
  if (status == ncclSuccess) return;
  const std::string detail = platform::valid_utf8(NCCL_TRY(ncclGetLastError, nullptr));
  throw DeviceError(DeviceError::Kind::other, fmt::format("{} failed: {}{}{:.300}", call,
                                                          NCCL_TRY(ncclGetErrorString, status),
                                                          detail.empty() ? "" : ": ", detail));
}

class Nccl final : public Collective {
 public:
  explicit Nccl(Device& device) : devices_(device.with_peers()) {}
  // Aborting would cut off what other hosts have yet to receive.
  // NOLINTNEXTLINE(bugprone-exception-escape)
  ~Nccl() override {
    for (ncclComm* member : members_) {
      if (member == nullptr) continue;
      is_at_rest_ ? NCCL_TRY(ncclCommDestroy, member) : NCCL_TRY(ncclCommAbort, member);
    }
  }

  std::string name() const override {
    int version = 0;
    NCCL(ncclGetVersion, &version);
    return fmt::format("NCCL {}.{}.{}", version / 10000, version / 100 % 100, version % 100);
  }

  std::string make_invitation() override {
    ncclUniqueId id{};
    NCCL(ncclGetUniqueId, &id);
    return {id.bytes.begin(), id.bytes.end()};
  }

  void join(const std::string& invitation, Ranks ranks) override {
    ncclUniqueId id{};
    invitation.copy(id.bytes.data(), id.bytes.size());
    members_.resize(devices_.size());
    NCCL(ncclGroupStart);
    for (std::size_t at = 0; at < devices_.size(); ++at) {
      stream(*devices_[at]);
      NCCL(ncclCommInitRank, &members_[at], static_cast<int>(ranks.all), id,
           static_cast<int>(ranks.first + at));
    }
    NCCL(ncclGroupEnd);
  }

  void add_up(std::span<const Buffer* const> terms, std::span<const Buffer* const> sums) override {
    is_at_rest_ = false;
    NCCL(ncclGroupStart);
    for (std::size_t at = 0; at < devices_.size(); ++at) {
      NCCL(ncclAllReduce, std::bit_cast<const void*>(address(*terms[at])),
           std::bit_cast<void*>(address(*sums[at])), terms[at]->size() / 4, ncclUint32, ncclSum,
           members_[at], static_cast<void*>(stream(*devices_[at])));
    }
    NCCL(ncclGroupEnd);
    for (std::size_t at = 0; at < devices_.size(); ++at)
      wait_for(stream(*devices_[at]), members_[at]);
    is_at_rest_ = true;
  }

 private:
  // Its kernels wait for ever for a host that has left, which only NCCL can tell. All the asking
  // counts as one call, or a hang would look like progress.
  static void wait_for(CUstream work, ncclComm* member) {
    static const auto kQuery =
        reinterpret_cast<decltype(&cuStreamQuery)>(driver_symbol(kDriverLibrary, "cuStreamQuery"));
    static const auto kAsk = reinterpret_cast<decltype(&ncclCommGetAsyncError)>(
        driver_symbol(kNcclLibrary, "ncclCommGetAsyncError"));
    CUresult of_stream = CUDA_ERROR_NOT_READY;
    ncclResult_t of_library = ncclSuccess;
    for (const DriverCall waiting;
         of_stream == CUDA_ERROR_NOT_READY && of_library == ncclSuccess;) {
      of_stream = kQuery(work);
      kAsk(member, &of_library);
    }
    if (of_stream == CUDA_ERROR_NOT_READY) check_nccl(of_library, "ncclAllReduce");
    check(of_stream, "cuStreamQuery", __FILE_NAME__, __LINE__);
  }

  std::vector<Device*> devices_;
  std::vector<ncclComm*> members_;
  bool is_at_rest_ = false;
};

}  // namespace

std::unique_ptr<Collective> load_nccl(Device& device) {
  return load_vendor_library(kNcclLibrary) ? std::make_unique<Nccl>(device) : nullptr;
}

}  // namespace twinbench::cuda
