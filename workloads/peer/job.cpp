#include "workloads/peer/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

#include "backends/dialect.h"
#include "platform/digest.hpp"
#include "workloads/audit/array_output.hpp"
#include "workloads/audit/words.hpp"
#include "workloads/peer/end.hpp"
#include "workloads/peer/reference.hpp"
#include "workloads/workload.hpp"

namespace twinbench::peer {
namespace {

// The copy engines send the first pages one by one, and untimed: some faults come with a copy, and
// not with a byte.
constexpr u64 kSinglePages = 256;

// The data of one ordered pair.
struct Traffic {
  Traffic(std::deque<End>& ends, std::size_t sender, std::size_t receiver, u64 pages)
      : key(pair_key(sender, receiver)),
        salt(scrambled(static_cast<u32>(1 + sender * ends.size() + receiver))),
        from(ends[sender]),
        to(ends[receiver]),
        sent(from.device.allocate(pages * kPageBytes)),
        arrived(
            to.device, to, {.capacity = pages, .unit_bytes = kPageBytes},
            {.write = [this](Range range,
                             std::span<std::byte> out) { write_pages(range, salt, 1, out); },
             .locate =
                 [](u64 word) { return fmt::format("the word at byte {} of the copy", 4 * word); },
             .keyed = true}),
        received(*arrived.pieces({0, pages}).front().output) {}

  std::unique_ptr<Upload> send(Range pages) const {
    return from.device.start_send(*sent, to.device, received, pages.begin * kPageBytes,
                                  pages.size() * kPageBytes);
  }

  void move(End& mover, Range pages) const {
    constexpr u64 kQuads = kPageBytes / 16;
    mover.launch({.name = "move", .first = 1024}, pages, [&](Range slice) {
      mover.move.launch(mover.move.grid_for(slice.size() * kQuads), received, *sent,
                        static_cast<u32>(slice.begin * kQuads),
                        static_cast<u32>(slice.end * kQuads));
    });
  }

  std::string key;
  u32 salt;
  End& from;
  End& to;
  std::unique_ptr<Buffer> sent;
  ArrayOutput arrived;
  const Buffer& received;
};

class PeerJob final : public Job {
 public:
  PeerJob(Manner manner, u64 pages, const std::vector<Device*>& devices, Launcher& launcher)
      : manner_(manner),
        pages_(pages),
        singles_(manner == Manner::kernel ? 0 : kSinglePages),
        launcher_(launcher) {
    for (Device* device : devices) ends_.emplace_back(*device, ends_.empty(), launcher);
    for (std::size_t from = 0; from < (manner == Manner::all ? ends_.size() : 1); ++from) {
      for (std::size_t to = 0; to < ends_.size(); ++to) {
        if (from != to) pairs_.emplace_back(ends_, from, to, pages);
      }
    }
  }

  JobFacts facts() const override {
    return {.units = pages_,
            .work = static_cast<double>(pairs_.size() * (pages_ - singles_) * kPageBytes),
            .input = platform::digest_of("peer")};
  }

  void prepare(const Pass& pass) override {
    for (Traffic& pair : pairs_) {
      pair.arrived.poison(pass.range);
      pair.from.make_words(*pair.sent, pass.range, pair.salt, 1, pass.nonce);
    }
  }

  void run(const Pass& pass) override {
    if (manner_ == Manner::kernel) {
      const Traffic& pair = pairs_.front();
      // OpenCL would only move the buffer to the sender, and ROCm cannot do that with a part of
      // one.
      const bool stores = pair.from.device.info().backend == Backend::cuda;
      const Range stored = pass.range.first(stores ? pass.range.size() / 2 : 0);
      pair.move(pair.from, stored);
      return pair.move(pair.to, {stored.end, pass.range.end});
    }
    launcher_.launch({.name = "copy", .first = 1024}, pass.range, [&](Range slice) {
      if (slice.end > singles_) send({std::max(slice.begin, singles_), slice.end}, pages_);
    });
  }

  Json check(const Pass& pass, Depth depth, Audit& audit) override {
    // After the large copies, which may have moved the whole buffer, and only once.
    if (std::exchange(singles_sent_for_, pass.nonce) != pass.nonce && pass.range.begin < singles_) {
      launcher_.launch({.name = "single", .first = 32},
                       {pass.range.begin, std::min(pass.range.end, singles_)},
                       [&](Range slice) { send(slice, 1); });
    }
    Json wrong = Json::object();
    for (Traffic& pair : pairs_) wrong[pair.key] = pair.arrived.check(pass.range, depth, audit);
    return wrong;
  }

 private:
  void send(Range pages, u64 pages_each) const {
    std::vector<std::unique_ptr<Upload>> copies;
    for (; !pages.empty(); pages.begin = pages.first(pages_each).end) {
      for (const Traffic& pair : pairs_) copies.push_back(pair.send(pages.first(pages_each)));
    }
    for (const auto& copy : copies) copy->wait();
  }

  Manner manner_;
  u64 pages_, singles_;
  Launcher& launcher_;
  std::deque<End> ends_;
  std::deque<Traffic> pairs_;
  std::optional<u32> singles_sent_for_;
};

}  // namespace

std::unique_ptr<Job> make_job(Manner manner, bool quick, Device& device, Launcher& launcher) {
  std::vector<Device*> devices = device.peers();
  if (devices.empty()) throw Skip("needs a second device");
  if (manner != Manner::all) devices.resize(1);
  const u64 peers = devices.size();
  devices.insert(devices.begin(), &device);
  u64 bytes = (quick ? 64 << 20 : 256 << 20) / peers;
  for (Device* one : devices) {
    const DeviceInfo& info = one->info();
    bytes = std::min<u64>(
        {bytes, info.max_buffer_bytes / 4, info.shares_host_memory ? 4 << 20 : bytes});
    for (Device* other : devices) {
      if (other != one && one->reach(*other).kind == PeerAccess::Kind::none &&
          manner == Manner::kernel)
        throw Skip("there is no direct route");
    }
  }
  const u64 pages = std::max(bytes / kPageBytes, 2 * kSinglePages);
  for (Device* one : devices)
    require_memory(*one, pages * kPageBytes * (manner == Manner::all ? 2 * peers : 1));
  return std::make_unique<PeerJob>(manner, pages, devices, launcher);
}

}  // namespace twinbench::peer
