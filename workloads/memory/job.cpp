#include "workloads/memory/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "platform/quantities.hpp"
#include "platform/stopwatch.hpp"
#include "workloads/audit/words.hpp"
#include "workloads/memory/shape.hpp"

namespace twinbench::memory {
namespace {

class MemoryJob final : public Job {
 public:
  MemoryJob(Method method, u64 blocks, std::string input, Device& device, Launcher& launcher)
      : method_(method),
        blocks_(blocks),
        input_(std::move(input)),
        sweeper_(blocks, device, launcher) {}

  JobFacts facts() const override {
    const u64 sweeps = method_ == Method::march ? 2 : 1;
    const auto verified = static_cast<double>(sweeps * blocks_ * kBlockBytes);
    const bool writes_too = method_ == Method::march || method_ == Method::scattered;
    return {.units = blocks_,
            .work = verified,
            .input = input_,
            .memory_bytes = blocks_ * kBlockBytes,
            .memory_sweeps = sweeps,
            .checked_while_running = true,
            .ceiling_work = writes_too ? 2 * verified : verified};
  }

  void prepare(const Pass& pass) override {
    sweeper_.prepare(pass.range);
    sweeps_.clear();
    if (method_ == Method::retention) return begin_hold_if_due(pass);
    // A march goes on from the last, so that its words have to keep for a whole iteration.
    if (method_ == Method::march && held_blocks_ != pass.range)
      sweep(Stroke::write, pass, {scrambled(pass.nonce), 0});
    if (method_ == Method::read) write_if_due(pass);
  }

  void run(const Pass& pass) override {
    if (method_ == Method::march) {
      sweep(Stroke::march, pass, {sweeper_.held().key, ~0U});
      sweep(Stroke::march, pass, {pass.nonce, 0});
    } else if (method_ == Method::scattered) {
      sweep(Stroke::scattered_write, pass, complement_or_new(pass));
      sweep(Stroke::scattered_read, pass, sweeper_.held());
    } else {
      sweep(Stroke::read, pass, sweeper_.held());
    }
  }

  Json check(const Pass& pass, Depth depth, Audit& audit) override {
    // No later iteration may come to verify what this one wrote.
    if (depth == Depth::every_element && sweeps_.back().stroke == Stroke::march)
      sweep(Stroke::read, pass, sweeper_.held());
    sweeper_.audit_surroundings(audit);
    const auto tallies = sweeper_.read_tallies(sweeps_.size());
    for (u32 at = 0; at < tallies.size() && audit.wrong() == 0; ++at)
      check_sweep(at, tallies[at], pass, audit);
    sweeper_.audit_sample(pass, audit);
    held_blocks_ = audit.passed() ? pass.range : Range();
    if (audit.passed() && pass.range.size() == blocks_) {
      right_after_ = since_written_.seconds();
      longest_hold_ = std::max(longest_hold_, *right_after_);
    }
    return {{"wrong", audit.wrong()}};
  }

  Json details() const override {
    Json details = {{"bytes", blocks_ * kBlockBytes}};
    if (method_ == Method::retention) details[kHeldKey] = longest_hold_;
    return details;
  }

 private:
  struct Swept {
    Stroke stroke;
    Range blocks;
    Pattern found;  // what it had to find, if it verified
  };

  Pattern complement_or_new(const Pass& pass) const {
    const Pattern held = sweeper_.held();
    return held.complement == 0 ? Pattern{held.key, ~0U} : Pattern{scrambled(pass.nonce), 0};
  }

  // A soak's long turn reads each later pattern several times: a write verifies nothing.
  void write_if_due(const Pass& pass) {
    constexpr u64 kPatternsReadOnce = 12, kReadsOfLaterPatterns = 4;
    const u64 reads = reads_++;
    if (reads < kPatternsReadOnce || reads % kReadsOfLaterPatterns == 0 ||
        held_blocks_ != pass.range)
      sweep(Stroke::write, pass, complement_or_new(pass));
  }

  // A cell fades towards one value only, so a long run holds the complement too. Each pair of
  // holds is twice as long as the last.
  void begin_hold_if_due(const Pass& pass) {
    constexpr double kFirstHoldSeconds = 60;
    if (holds_ > 0 && (has_failed_ || right_after_ < kFirstHoldSeconds * (1 << (holds_ - 1) / 2)))
      return;
    sweep(Stroke::write, {{0, blocks_}, pass.nonce}, complement_or_new(pass));
    ++holds_;
    since_written_ = {};
    right_after_.reset();
  }

  void sweep(Stroke stroke, const Pass& pass, Pattern next) {
    sweeps_.push_back({stroke, pass.range, sweeper_.held()});
    sweeper_.sweep(stroke, pass, next, sweeps_.size() - 1);
  }

  void check_sweep(u32 index, const SweepTally& tally, const Pass& pass, Audit& audit) {
    const auto [stroke, blocks, found] = sweeps_[index];
    if (!audit.expect_nonce("the nonce of a sweep", tally.nonce)) return;
    if (tally.blocks != blocks.size()) {
      return audit.add_wrong(tally.blocks < blocks.size() ? Symptom::unwritten : Symptom::other,
                             {"the count of blocks swept", std::to_string(blocks.size()),
                              std::to_string(tally.blocks)});
    }
    if (stroke == Stroke::write || stroke == Stroke::scattered_write) return;
    audit.add_checked(blocks.size() * kBlockWords);
    const std::vector<WrongWord> words = sweeper_.read_listed(index, tally);
    if (words.empty()) {
      audit.expect("the count of wrong words", 0, tally.wrong);
      audit.expect("the digest of the words read",
                   digest_of_pattern(found, blocks, stroke != Stroke::scattered_read),
                   tally.digest);
      return;
    }
    const Range all{blocks.begin * kBlockWords, blocks.end * kBlockWords};
    bool expected_rightly = true;
    for (const WrongWord& word : words) {
      expected_rightly &= word.expected == word_of_pattern(found, word.word);
      // A faulty device may name any place.
      const u64 place = std::clamp(word.word, all.begin, all.end - 1);
      audit.add_wrong_element(
          {place, word.expected, word.actual, symptom_of(word.expected, word.actual, sizeof(u32))},
          all, [&] {
            return WrongValue{offset_of(word.word), fmt::format("{:#010x}", word.expected),
                              fmt::format("{:#010x}", word.actual)};
          });
    }
    audit.add_unlisted(std::max<u64>(tally.wrong, words.size()) - words.size());
    if (!expected_rightly)
      return audit.blame("the integer unit that makes the pattern", std::nullopt);
    // Only a job's first failure is reported.
    if (std::exchange(has_failed_, true)) return;
    if (auto fault = shape_of(words, pass)) audit.describe(std::move(*fault));
  }

  std::optional<MemoryFault> shape_of(const std::vector<WrongWord>& words, const Pass& pass) {
    auto fault = shape_of_bits(words);
    if (method_ != Method::retention) return fault ? fault : shape_of_addresses(sweeper_, pass);
    const u64 word = words.front().word;
    if (fault && fault->shape == MemoryShape::cell && right_after_ &&
        word < blocks_ * kBlockWords &&
        sweeper_.read_pair(word)[word % 2] == words.front().actual) {
      fault->shape = MemoryShape::fading_cell;
      fault->sentence +=
          fmt::format(", that fades: it was right at first, and wrong {} after it was written",
                      format_seconds(since_written_.seconds()));
    }
    return fault;
  }

  Method method_;
  u64 blocks_;
  std::string input_;
  Sweeper sweeper_;
  Range held_blocks_;          // that are known to hold the sweeper's pattern
  std::vector<Swept> sweeps_;  // of this pass
  bool has_failed_ = false;
  u64 reads_ = 0;  // the passes of Method::read
  // Of retention.
  u32 holds_ = 0;
  Stopwatch since_written_;
  std::optional<double> right_after_;  // the seconds after which it was last read right
  double longest_hold_ = 0;
};

}  // namespace

std::unique_ptr<Job> make_job(Method method, std::uint64_t bytes, const std::string& input,
                              Device& device, Launcher& launcher) {
  require_memory(device, bytes);
  return std::make_unique<MemoryJob>(method, divide_up(bytes, kBlockBytes), input, device,
                                     launcher);
}

}  // namespace twinbench::memory
