// A sum over all cards through the vendor's library, of whole numbers whose sum the host knows.

#include <fmt/format.h>

#include <chrono>
#include <deque>
#include <thread>

#include "platform/digest.hpp"
#include "platform/files.hpp"
#include "platform/stopwatch.hpp"
#include "workloads/audit/array_output.hpp"
#include "workloads/audit/words.hpp"
#include "workloads/peer/end.hpp"
#include "workloads/peer/job.hpp"

namespace twinbench::peer {
namespace {

constexpr u32 kSumSalt = 0x5D;

// All ranks have the same words, each times a factor of its own. Those are odd, but for the first
// of an even number, so that their sum is odd and loses no bit.
u32 factor_of(u32 rank, u32 ranks) {
  return (scrambled(rank + 1) | 1) - (rank == 0 && ranks % 2 == 0 ? 1 : 0);
}

struct Member {
  Member(Device& device, bool is_first, Launcher& launcher, u64 pages, u32 all_factors)
      : end(device, is_first, launcher),
        terms(device.allocate(pages * kPageBytes)),
        word(upload(device, std::vector<u32>(1))),
        sums(
            device, end, {.capacity = pages, .unit_bytes = kPageBytes},
            {.write =
                 [all_factors](Range range, std::span<std::byte> out) {
                   write_pages(range, kSumSalt, all_factors, out);
                 },
             .locate =
                 [](u64 place) { return fmt::format("the word at byte {} of the sum", 4 * place); },
             .keyed = true}) {}

  End end;
  std::unique_ptr<Buffer> terms, word;
  ArrayOutput sums;
};

// Hosts must make the same calls, so the job is one unit, and its keys are counted and not drawn.
class AllReduceJob final : public Job {
 public:
  AllReduceJob(std::unique_ptr<Collective> collective, Ranks ranks, u64 pages, Device& device,
               Launcher& launcher)
      : ranks_(ranks), pages_{0, pages}, collective_(std::move(collective)) {
    u32 all_factors = 0;
    for (u32 rank = 0; rank < ranks.all; ++rank) all_factors += factor_of(rank, ranks.all);
    for (Device* one : device.with_peers()) {
      Member& member = members_.emplace_back(*one, one == &device, launcher, pages, all_factors);
      terms_.push_back(member.terms.get());
      words_.push_back(member.word.get());
      sums_.push_back(&static_cast<const Buffer&>(*member.sums.pieces(pages_).front().output));
    }
  }

  // As others count it: what these cards would send if the ranks formed a ring.
  JobFacts facts() const override {
    const double of_each =
        2.0 * (ranks_.all - 1) / ranks_.all * static_cast<double>(pages_.size() * kPageBytes);
    return {.units = 1,
            .work = of_each * static_cast<double>(members_.size()),
            .input = platform::digest_of("all-reduce")};
  }

  void prepare(const Pass& /*pass*/) override {
    ++passes_;
    for (u32 rank = ranks_.first; Member & member : members_) {
      member.sums.poison(pages_);
      member.end.make_words(*member.terms, pages_, kSumSalt, factor_of(rank, ranks_.all),
                            key_of(rank));
      ++rank;
    }
    // Until all hosts are ready, so that the time is not that of the slowest one's check.
    collective_->add_up(words_, words_);
  }

  void run(const Pass& pass) override {
    members_.front().end.launch({.name = "sum"}, pass.range,
                                [&](Range /*whole*/) { collective_->add_up(terms_, sums_); });
  }

  Json check(const Pass& /*pass*/, Depth depth, Audit& audit) override {
    u32 all_keys = 0;
    for (u32 rank = 0; rank < ranks_.all; ++rank) all_keys += key_of(rank);
    Audit of_key(all_keys);
    for (Member& member : members_) member.sums.check(pages_, depth, of_key);
    audit.merge(of_key);
    return {{"wrong", of_key.wrong()}};
  }

  Json details() const override { return {{kImplementationKey, collective_->name()}}; }

 private:
  // So that a term of an earlier pass shows, whichever rank it is of.
  u32 key_of(u32 rank) const { return scrambled(scrambled(passes_) + rank); }

  Ranks ranks_;
  Range pages_;
  std::deque<Member> members_;
  std::vector<const Buffer*> terms_, sums_, words_;
  std::unique_ptr<Collective> collective_;  // ends before the memory that it may be using
  u32 passes_ = 0;
};

std::string share_invitation(const Gathering& gathering, Collective& collective,
                             Launcher& launcher) {
  if (gathering.ranks.first == 0)
    platform::replace_file(gathering.invitation, collective.make_invitation());
  std::error_code absent;
  for (const Stopwatch waited; !std::filesystem::exists(gathering.invitation, absent);) {
    if (waited.seconds() > gathering.patience_seconds)
      throw DeviceError(DeviceError::Kind::other, "the other host did not start its part");
    launcher.checkpoint();
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return platform::read_file(gathering.invitation, 1 << 10);
}

}  // namespace

std::unique_ptr<Job> make_all_reduce(const std::optional<Gathering>& gathering, bool quick,
                                     Device& device, Launcher& launcher) {
  constexpr u64 kForTheLibrary = 512 << 20;
  const auto cards = static_cast<u32>(device.with_peers().size());
  if (!gathering && cards == 1) throw Skip("needs a second device");
  if (device.info().backend != Backend::cuda) throw Skip("NCCL works through CUDA alone");
  auto collective = device.load_collective();
  if (!collective) throw Skip("NCCL is not installed", SkipCause::unbuilt);
  const u64 bytes = quick ? 16 << 20 : 256 << 20;
  for (Device* one : device.with_peers()) require_memory(*one, 2 * bytes + kForTheLibrary);
  const Ranks ranks = gathering ? gathering->ranks : Ranks{0, cards};
  try {
    collective->join(gathering ? share_invitation(*gathering, *collective, launcher)
                               : collective->make_invitation(),
                     ranks);
  } catch (const DeviceError& error) {
    // Within a host the other cases have tried the links, and the usual cause is a container's
    // small /dev/shm. Between hosts, this is how a dead link shows.
    if (gathering) throw;
    throw Skip(std::string("NCCL does not start: ") + error.what(), SkipCause::unbuilt);
  }
  return std::make_unique<AllReduceJob>(std::move(collective), ranks, bytes / kPageBytes, device,
                                        launcher);
}

}  // namespace twinbench::peer
