#include "workloads/memory/sweeper.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <tuple>

#include "programs/memory.hpp"
#include "workloads/audit/words.hpp"

namespace twinbench::memory {
namespace {

constexpr std::array kKernelNames = {"memory_write", "memory_read", "memory_march",
                                     "memory_scattered_write", "memory_scattered_read"};

// An H100 shuffles so much at full speed. Over 129 GiB at once, an H200 falls to a quarter of its
// speed and under half of its power.
constexpr u64 kMostScatteredBlocks = (u64{72} << 30) / kBlockBytes;

// A power of two, so that it divides a block. A CPU's core reads fastest straight through.
u64 group_size_for(const std::array<Kernel, 5>& kernels, const DeviceInfo& device) {
  u64 size = device.type == DeviceType::cpu ? 1 : 256;
  for (const Kernel& kernel : kernels) size = kernel.group_size(size);
  return std::bit_floor(size);
}

}  // namespace

std::string offset_of(u64 word) {
  return fmt::format("the word at byte offset {:#x}", word * sizeof(u32));
}

Sweeper::Sweeper(u64 blocks, Device& device, Launcher& launcher)
    : launcher_(launcher),
      kernels_(std::apply(
          [&](auto... name) { return std::array{Kernel(device, programs::memory, name)...}; },
          kKernelNames)),
      group_size_(group_size_for(kernels_, device.info())),
      tallies_(device, launcher, kTallies * sizeof(SweepTally)),
      lists_(device, launcher, sizeof(WrongWord) * kTallies * kMostListed),
      memory_(device, launcher, {.capacity = blocks, .unit_bytes = kBlockBytes},
              {.write = [this](Range units,
                               std::span<std::byte> to) { write_pattern(held_, units, to); },
               .locate = offset_of}) {}

void Sweeper::prepare(Range blocks) {
  tallies_.poison();
  lists_.mend_guards();
  for (const auto& piece : memory_.pieces(blocks)) piece.output->mend_guards();
}

void Sweeper::sweep(Stroke stroke, const Pass& pass, Pattern next, u32 tally) {
  const Slicing slicing{
      .name = kKernelNames.at(static_cast<std::size_t>(stroke)), .first = 64, .most = 1 << 22};
  const bool scatters = stroke >= Stroke::scattered_write;
  for (const auto& piece : memory_.pieces(pass.range)) {
    const u64 windows = scatters ? divide_up(piece.units.size(), kMostScatteredBlocks) : 1;
    const u64 each = divide_up(piece.units.size(), windows);
    for (Range rest = piece.units; !rest.empty(); rest.begin = rest.first(each).end) {
      const Range window = rest.first(each);
      const Scatter scatter{window.begin, static_cast<u32>(window.size()),
                            scrambled(pass.nonce + tally)};
      launcher_.launch(slicing, window, [&](Range slice) {
        const Sweep launch{piece.base, slice.begin, held_, next, pass.nonce, tally};
        const Grid grid{slice.size(), group_size_};
        if (!scatters)
          return kernel_of(stroke).launch(grid, launch, *piece.output, tallies_, lists_);
        kernel_of(stroke).launch(grid, launch, scatter, *piece.output, tallies_, lists_);
      });
    }
  }
  held_ = next;
}

std::vector<SweepTally> Sweeper::read_tallies(u32 count) const {
  std::vector<SweepTally> tallies = tallies_.read_as<SweepTally>(count);
  for (SweepTally& tally : tallies) {
    for (u32* sum : {&tally.blocks, &tally.digest, &tally.wrong, &tally.listed})
      *sum -= kPoisonWord;
  }
  return tallies;
}

std::vector<WrongWord> Sweeper::read_listed(u32 tally, const SweepTally& counts) const {
  if (counts.listed == 0) return {};
  auto words = lists_.read_as<WrongWord>(std::min<u32>(counts.listed, kMostListed),
                                         sizeof(WrongWord) * tally * kMostListed);
  std::ranges::sort(words, {}, &WrongWord::word);
  return words;
}

std::array<u32, 2> Sweeper::read_pair(u64 word) {
  const u64 block = word / kBlockWords;
  const auto piece = memory_.pieces({block, block + 1}).front();
  std::array<u32, 2> pair{};
  piece.output->read((word / 2 * 2 - piece.base * kBlockWords) * sizeof(u32),
                     std::as_writable_bytes(std::span(pair)));
  return pair;
}

void Sweeper::audit_surroundings(Audit& audit) const {
  tallies_.audit_surroundings(audit);
  lists_.audit_surroundings(audit);
}

void Sweeper::audit_sample(const Pass& pass, Audit& audit) {
  for (const auto& piece : memory_.pieces(pass.range)) {
    const u64 block = piece.units.begin + pass.nonce % piece.units.size();
    if (audit.wrong() == 0) memory_.check({block, block + 1}, Depth::every_element, audit);
  }
}

}  // namespace twinbench::memory
