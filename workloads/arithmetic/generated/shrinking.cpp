#include "workloads/arithmetic/generated/shrinking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "platform/stopwatch.hpp"
#include "workloads/arithmetic/generated/reference.hpp"

namespace twinbench::generated {
namespace {

// Its form takes all 64 bits of three operands, whatever types its name has.
bool takes_everything(const Instruction& instruction) {
  constexpr std::array kOperations = {"ld",       "st",  "cp",    "ldmatrix",
                                      "stmatrix", "mma", "wgmma", "matrix"};
  return std::ranges::count(kOperations, instruction.operation) > 0;
}

std::size_t operands_of(const Instruction& instruction) {
  constexpr std::array kOfThree = {"fma", "mad", "sad", "dp4a", "lop3", "shf", "prmt", "setp"};
  constexpr std::array kOfOne = {"rcp",   "sqrt", "rsqrt", "ex2",   "lg2",      "sin", "cos",
                                 "tanh",  "abs",  "neg",   "not",   "popc",     "clz", "brev",
                                 "bfind", "vote", "match", "redux", "movmatrix"};
  const std::string_view operation = instruction.operation;
  if (operation == "cvt") return instruction.result.numbers / instruction.source.numbers;
  if (std::ranges::count(kOfOne, operation) > 0) return 1;
  return takes_everything(instruction) || std::ranges::count(kOfThree, operation) > 0 ? 3 : 2;
}

std::string in_hexadecimal(u64 word, u32 bits) {
  return fmt::format("{:#0{}x}", word & ~u64{0} >> (64 - bits), 2 + bits / 4);
}

// One group writes the trace of a lap, and then all compare themselves with it.
class LapTrial {
 public:
  LapTrial(Interpreter& interpreter, std::size_t program, u32 key, Device& device,
           Launcher& launcher)
      : interpreter_(interpreter),
        program_(interpreter.programs()[program]),
        launcher_(launcher),
        launch_(interpreter.launch_of(program, key)),
        variants_(interpreter.evaluations(program) > kProgramSteps ? launch_.variants : 1),
        traced_(kProgramSteps * interpreter.group_size()),
        records_(device, launcher, interpreter.groups() * sizeof(StreamRecord)),
        trace_(device, launcher, (traced_ + interpreter.groups()) * sizeof(Evaluation)) {
    launch_.key = key;
    launch_.laps = 1;
    launch_.watched_items = interpreter.group_size();
  }

  // A trace shows one variant, so the others are tried only where the seals differ.
  std::optional<Culprit> try_lap(u32 lap) {
    launch_.first_lap = launch_.watched_lap = lap;
    launch_.variants = variants_;
    std::optional<Culprit> culprit = try_variant(0);
    const u32 suspects = seals_differed_ ? variants_ : 0;
    launch_.variants = 1;
    for (u32 variant = 1; variant < suspects && !culprit; ++variant) culprit = try_variant(variant);
    return culprit;
  }

 private:
  std::optional<Culprit> try_variant(u32 variant) {
    launch_.own_variant = variant;
    launch_.nonce = next_nonce(launch_.nonce);
    const StreamRecord author = run(kTraceLap, 1).front();
    const std::vector<StreamRecord> records = run(kCompareLap, interpreter_.groups());
    seals_differed_ = std::ranges::any_of(
        records, [&](const StreamRecord& record) { return record.seal != author.seal; });
    const auto dissents = [&](const StreamRecord& record) {
      return record.nonce == launch_.nonce && record.dissents == 1;
    };
    const auto dissenter = std::ranges::find_if(records, dissents);
    if (dissenter == records.end()) return std::nullopt;
    Evaluation other = read(traced_ + (dissenter - records.begin()), 1).front();
    if (other.place >= traced_ || other.check != check_of(&other, launch_.nonce))
      return std::nullopt;

    const u32 lane = other.place % interpreter_.warp();
    std::vector<Evaluation> warp = read(other.place - lane, interpreter_.warp());
    Evaluation& own = warp[lane];
    if (own.check != check_of(&own, launch_.nonce) ||
        std::tie(own.a, own.b, own.c) != std::tie(other.a, other.b, other.c))
      return std::nullopt;
    const Instruction& instruction =
        program_.instruction_at(own.place / interpreter_.group_size(), own);
    const bool author_is_allowed = !correction(instruction, warp, lane);
    std::swap(own, other);
    const bool dissenter_is_allowed = !correction(instruction, warp, lane);
    if (!author_is_allowed && !dissenter_is_allowed) return std::nullopt;
    // The host decides where it can, and else the vote.
    const std::size_t against = multiprocessors_among(records, dissents);
    const std::size_t with = multiprocessors_among(records, std::not_fn(dissents));
    const bool host_decides = author_is_allowed != dissenter_is_allowed;
    const bool author_erred = host_decides ? dissenter_is_allowed : against > with;
    if (!author_erred) std::swap(own, other);
    Culprit culprit{.wrong = describe(instruction, other, own.result),
                    .is_outvoted = author_erred ? against > with : with > against};
    if (host_decides || culprit.is_outvoted)
      culprit.multiprocessor =
          named_multiprocessor((author_erred ? author : *dissenter).multiprocessor);
    culprit.wrong.lane = lane;
    return culprit;
  }

  std::vector<StreamRecord> run(u32 watch, u64 groups) {
    launch_.watch = watch;
    records_.poison();
    launcher_.launch({.name = "shrink", .first = interpreter_.copies()}, {0, groups},
                     [&](Range slice) {
                       launch_.first_group = slice.begin;
                       interpreter_.enqueue(launch_, slice.size(), records_, trace_);
                     });
    return records_.read_as<StreamRecord>(groups);
  }

  std::vector<Evaluation> read(u64 first, u64 count) const {
    return trace_.read_as<Evaluation>(count, first * sizeof(Evaluation));
  }

  Interpreter& interpreter_;
  const ClassProgram& program_;
  Launcher& launcher_;
  ProgramLaunch launch_;
  u32 variants_;  // of its bursts, if it has any
  bool seals_differed_ = false;
  u64 traced_;
  OutputBuffer records_;
  OutputBuffer trace_;
};

}  // namespace

std::size_t multiprocessors_among(std::span<const StreamRecord> records,
                                  const std::function<bool(const StreamRecord&)>& is_counted) {
  std::set<u32> named;
  std::size_t unnamed = 0;
  for (const StreamRecord& record : records) {
    if (!is_counted(record)) continue;
    if (const auto id = named_multiprocessor(record.multiprocessor)) {
      named.insert(*id);
    } else {
      ++unnamed;
    }
  }
  return named.size() + unnamed;
}

std::optional<Culprit> shrink(Interpreter& interpreter, std::size_t program, u32 key,
                              Device& device, Launcher& launcher) {
  constexpr double kMostSeconds = 0.5;  // for a fault that comes and goes
  LapTrial trial(interpreter, program, key, device, launcher);
  const u32 laps = interpreter.laps(program);
  const Stopwatch spent;
  for (u32 tried = 0; tried < laps || spent.seconds() < kMostSeconds; ++tried) {
    if (auto culprit = trial.try_lap(tried % laps)) return culprit;
  }
  return std::nullopt;
}

WrongInstruction describe(const Instruction& instruction, const Evaluation& got, u64 expected) {
  const bool is_long = takes_everything(instruction);
  // Registers hold two entries of a tile.
  const u32 entries = instruction.operation == "movmatrix" ? 2 : 1;
  const u32 source_bits =
      is_long ? 64 : instruction.source.bits * instruction.source.numbers * entries;
  const u32 result_bits = is_long || instruction.has("wide")
                              ? 64
                              : instruction.result.bits * instruction.result.numbers * entries;
  WrongInstruction wrong{.instruction = std::string(instruction.name),
                         .expected = in_hexadecimal(expected, result_bits),
                         .got = in_hexadecimal(got.result, result_bits)};
  for (const u64 operand : {got.a, got.b, got.c})
    wrong.operands.push_back(in_hexadecimal(operand, source_bits));
  wrong.operands.resize(operands_of(instruction));
  return wrong;
}

}  // namespace twinbench::generated
