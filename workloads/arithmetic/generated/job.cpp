#include "workloads/arithmetic/generated/job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "workloads/arithmetic/generated/reference.hpp"
#include "workloads/arithmetic/generated/shrinking.hpp"
#include "workloads/audit/words.hpp"

namespace twinbench::generated {

#include "workloads/arithmetic/generated/device/operands.h"

namespace {

constexpr u32 kKeyStep = 0x6C8E9CF5;
constexpr u32 kDrawsPerLap = u32{kProgramSteps} / kStepsPerDraw;

// No card has tried those kernels, so what goes wrong on most units may be their doing.
Skip untried_units(const std::string& what) {
  return Skip("twinbench's kernel for these matrix units may not suit the card: " + what,
              SkipCause::unbuilt);
}

// The copies of each stream must agree on all their results, and the host interprets one warp's
// lap of each program, which holds every instruction.
class GeneratedJob final : public Job {
 public:
  GeneratedJob(const Choice& choice, Device& device, Launcher& launcher)
      : choice_(choice),
        device_(device),
        launcher_(launcher),
        interpreter_(choice.matrix_units           ? InstructionSet::matrix_units
                     : device.info().ptx_level > 0 ? InstructionSet::ptx
                                                   : InstructionSet::opencl,
                     device, choice.seed, choice.laps),
        programs_(interpreter_.programs()),
        traced_(kProgramSteps * interpreter_.warp()),
        records_(device, launcher, programs_.size() * interpreter_.groups() * sizeof(StreamRecord)),
        traces_(device, launcher, programs_.size() * traced_ * sizeof(Evaluation)),
        seen_(programs_.size()) {}

  JobFacts facts() const override {
    double evaluations = 0;
    for (std::size_t at = 0; at < programs_.size(); ++at)
      evaluations += interpreter_.laps(at) * interpreter_.evaluations(at);
    return {.units = programs_.size() * interpreter_.streams(),
            .work = evaluations * interpreter_.group_size() * interpreter_.groups(),
            .input = platform::digest_of(fmt::format("generated {} {} {}", choice_.seed,
                                                     choice_.key.value_or(0),
                                                     choice_.laps.value_or(0)))};
  }

  void prepare(const Pass& pass) override {
    // The runs that follow a failure repeat its operands: others might hide it.
    if (failed_key_) choice_.key = failed_key_;
    key_ = choice_.key.value_or(scrambled(pass.nonce));
    records_.poison();
    traces_.poison();
  }

  void run(const Pass& pass) override {
    for (const auto& [program, streams] : parts_of(pass.range)) {
      ProgramLaunch launch = launch_of(program, streams, pass.nonce);
      launcher_.launch({.name = programs_[program].name}, streams, [&](Range slice) {
        launch.first_group = slice.begin * interpreter_.copies();
        interpreter_.enqueue(launch, slice.size() * interpreter_.copies(), records_, traces_);
      });
    }
  }

  Json check(const Pass& pass, Depth depth, Audit& audit) override {
    records_.audit_surroundings(audit);
    traces_.audit_surroundings(audit);
    const u64 copies = interpreter_.copies();
    const auto records = records_.read_as<StreamRecord>(
        pass.range.size() * copies, pass.range.begin * copies * sizeof(StreamRecord));
    for (const StreamRecord& record : records)
      audit.expect_nonce("a work-group's nonce", record.nonce);
    // Seals that are not this pass's say nothing of the instructions.
    if (audit.wrong() > 0) return {{"wrong", audit.wrong()}};
    for (u64 stream = pass.range.begin; stream < pass.range.end; ++stream) {
      check_stream(stream, std::span(records).subspan((stream - pass.range.begin) * copies, copies),
                   audit);
    }
    if (audit.wrong() == 0) interpreter_.audit_programs(audit);
    // A failure is that of the whole traces, so that a second reading finds the same.
    Audit glance(pass.nonce);
    if (audit.wrong() == 0 && depth == Depth::digest) check_traces(pass, 4, glance);
    glance.passed() ? audit.merge(glance) : check_traces(pass, 1, audit);
    return {{"wrong", audit.wrong()}};
  }

  Json details() const override {
    Json units = Json::array(), everywhere = Json::array();
    for (std::size_t at = 0; at < programs_.size(); ++at) {
      units.push_back(programs_[at].unit);
      if (seen_[at].size() >= device_.info().compute_units)
        everywhere.push_back(programs_[at].name);
    }
    return {{"units", units}, {kClassesKey, everywhere}, {kHeatsKey, false}};
  }

 private:
  u32 steps_of_group(std::size_t program) const {
    return interpreter_.laps(program) * kProgramSteps * interpreter_.group_size();
  }

  u32 key_of(u64 stream) const { return key_ + (choice_.key ? 0 : stream * kKeyStep); }

  // The streams of a range, by their program.
  std::map<std::size_t, Range> parts_of(Range streams) const {
    std::map<std::size_t, Range> parts;
    for (u64 stream = streams.begin; stream < streams.end; ++stream) {
      parts.try_emplace(stream / interpreter_.streams(), Range{stream, stream}).first->second.end++;
    }
    return parts;
  }

  ProgramLaunch launch_of(std::size_t program, Range streams, u32 nonce) const {
    ProgramLaunch launch = interpreter_.launch_of(program, nonce);
    launch.key = key_;
    launch.key_step = key_of(1) - key_;
    launch.watch = kTraceLap;
    launch.watched_group = streams.begin * interpreter_.copies();
    launch.watched_lap = scrambled(key_of(streams.begin)) % launch.laps;
    launch.watched_items = interpreter_.warp();
    launch.first_traced = program * traced_;
    return launch;
  }

  void check_stream(u64 stream, std::span<const StreamRecord> copies, Audit& audit) {
    const std::size_t program = stream / interpreter_.streams();
    std::map<u32, std::size_t> votes;
    for (const StreamRecord& record : copies) {
      if (!audit.expect("the steps of a work-group", steps_of_group(program), record.steps)) return;
      if (votes.contains(record.seal)) continue;
      votes[record.seal] = multiprocessors_among(
          copies, [&](const StreamRecord& other) { return other.seal == record.seal; });
    }
    const u32 usual =
        std::ranges::max_element(votes, {}, [](const auto& vote) { return vote.second; })->first;
    const auto dissents = [&](const StreamRecord& record) { return record.seal != usual; };
    const bool has_majority = votes[usual] > multiprocessors_among(copies, dissents);
    if (choice_.matrix_units && !has_majority) throw untried_units("most multiprocessors disagree");
    if (votes.size() > 1) find_culprit(stream, audit);
    const bool vote_decides = has_majority && (!culprit_ || culprit_->is_outvoted);
    for (const StreamRecord& record : copies) {
      const auto id = named_multiprocessor(record.multiprocessor);
      if (!dissents(record)) {
        if (id && vote_decides) seen_[program].insert(*id);
        continue;
      }
      audit.blame(std::string(programs_[program].unit), vote_decides ? id : std::nullopt);
      audit.add_wrong(Symptom::other,
                      {fmt::format("a seal of stream {}", stream), fmt::format("{:#010x}", usual),
                       fmt::format("{:#010x}", record.seal)});
    }
  }

  // The job's first dissent is shrunk, and stands for the later ones.
  void find_culprit(u64 stream, Audit& audit) {
    const std::size_t program = stream / interpreter_.streams();
    if (!failed_key_) {
      failed_key_ = key_of(stream);
      culprit_ = shrink(interpreter_, program, *failed_key_, device_, launcher_);
      if (culprit_) culprit_unit_ = programs_[program].unit;
    }
    if (culprit_) audit.blame(culprit_unit_, culprit_->multiprocessor);
    audit.narrow_down(repetition(), culprit_ ? std::optional(culprit_->wrong) : std::nullopt);
  }

  // All multiprocessors have agreed by now, so what is wrong here is wrong on each.
  void check_traces(const Pass& pass, u32 stride, Audit& audit) {
    for (const auto& [program, streams] : parts_of(pass.range)) {
      if (audit.wrong() == 0)
        check_trace(program, launch_of(program, streams, pass.nonce), stride, audit);
    }
  }

  void check_trace(std::size_t program, const ProgramLaunch& launch, u32 stride, Audit& audit) {
    const u32 lanes = interpreter_.warp();
    const auto trace =
        traces_.read_as<Evaluation>(traced_, launch.first_traced * sizeof(Evaluation));
    const u32 key = key_of(launch.watched_group / launch.copies);
    for (u32 draw = launch.nonce % stride; draw < kDrawsPerLap && audit.wrong() == 0;
         draw += stride) {
      const auto drawn =
          std::span(trace).subspan(draw * kStepsPerDraw * lanes, kStepsPerDraw * lanes);
      for (const Evaluation& one : drawn) {
        if (!audit.expect("the check of a traced result", check_of(&one, launch.nonce), one.check))
          return;
      }
      for (u32 lane = 0; lane < lanes; ++lane) {
        Evaluation wanted{};
        draw_operands(launch.format, key, launch.watched_lap * kDrawsPerLap + draw, lane, &wanted);
        if (std::tie(wanted.a, wanted.b, wanted.c) !=
            std::tie(drawn[lane].a, drawn[lane].b, drawn[lane].c)) {
          audit.attribute_to(FindingKind::nonconforming);
          return audit.add_wrong(Symptom::other,
                                 {"an operand that was drawn", "the host's", "another"});
        }
      }
      // Tiles take the host long to multiply, so one step of a draw must do.
      const u32 count = launch.format.of_tiles != 0 ? lanes : drawn.size();
      for (u32 at = 0; at < count && audit.wrong() == 0; ++at) {
        const Instruction& instruction =
            programs_[program].instruction_at(draw * kStepsPerDraw + at / lanes, drawn[at]);
        const auto right =
            correction(instruction, drawn.subspan(at - at % lanes, lanes), at % lanes);
        if (right) report_nonconforming(describe(instruction, drawn[at], *right), key, audit);
      }
    }
  }

  void report_nonconforming(const WrongInstruction& wrong, u32 key, Audit& audit) {
    if (choice_.matrix_units)
      throw untried_units(fmt::format("{} is wrong on every multiprocessor", wrong.instruction));
    failed_key_ = key;
    audit.attribute_to(FindingKind::nonconforming);
    audit.add_wrong(Symptom::other,
                    {"a result of " + wrong.instruction, wrong.expected, wrong.got});
    audit.narrow_down(repetition(), wrong);
  }

  WorkloadOptions repetition() const {
    return {{kProgramFlag, fmt::format("{:08x}{:08x}", choice_.seed, failed_key_.value())}};
  }

  Choice choice_;
  Device& device_;
  Launcher& launcher_;
  Interpreter interpreter_;
  const std::vector<ClassProgram>& programs_;
  u64 traced_;  // evaluations of each program
  OutputBuffer records_;
  OutputBuffer traces_;
  std::vector<std::set<u32>> seen_;  // the multiprocessors that each program was right on
  u32 key_ = 0;                      // of this pass's first stream
  std::optional<u32> failed_key_;
  std::optional<Culprit> culprit_;
  std::string culprit_unit_;
};

}  // namespace

void read_program(const std::string& text, Choice& choice) {
  u64 both = 0;
  const char* end = text.data() + text.size();
  if (text.size() != 16 || std::from_chars(text.data(), end, both, 16).ptr != end) {
    throw InputError(fmt::format("{} {}: give the 16 hexadecimal digits of a finding's command",
                                 kProgramFlag, text));
  }
  choice.seed = both >> 32;
  choice.key = static_cast<u32>(both);
}

std::unique_ptr<Job> make_job(const Choice& choice, Device& device, Launcher& launcher) try {
  return std::make_unique<GeneratedJob>(choice, device, launcher);
} catch (const DeviceError& error) {
  if (!choice.matrix_units || error.kind() != DeviceError::Kind::build) throw;
  throw untried_units("its driver's compiler refuses it");
}

}  // namespace twinbench::generated
