#include "workloads/arithmetic/generated/interpreter.hpp"

#include <algorithm>
#include <bit>

#include "programs/arithmetic_generated.hpp"
#include "programs/arithmetic_generated_hopper.hpp"
#include "programs/arithmetic_generated_matrix_units.hpp"

namespace twinbench::generated {
namespace {

constexpr u64 kCellBytes = kCells * sizeof(u64);  // of a work-item
// Drawing operands and bursts take turns of loops too.
constexpr u32 kMostLaps = kMostLoopTurns / kProgramSteps / 4;

bool is_processor(const Device& device) {
  return device.info().type == DeviceType::cpu;
}

}  // namespace

Interpreter::Interpreter(InstructionSet set, Device& device, u32 seed, std::optional<u32> laps)
    : device_(device),
      kernel_(device,
              set == InstructionSet::matrix_units ? programs::arithmetic_generated_matrix_units
                                                  : programs::arithmetic_generated,
              "run_program"),
      programs_(draw_programs(set, device.info(), kernel_.ptx_level(), seed)),
      first_of_hopper_(programs_.size()),
      streams_(is_processor(device) ? 1 : 8),
      copies_(std::max<u64>(device.info().compute_units, 3)),
      group_size_(std::bit_floor(kernel_.group_size(is_processor(device) ? 32 : kMostItems))),
      laps_(std::min(laps.value_or(device.info().shares_host_memory ? 4 : 32), kMostLaps)),
      variants_(kernel_.ptx_level() > 0 || !device.info().shares_host_memory ? 96 : 2) {
  if (runs_hopper_programs(device.info(), kernel_)) {
    hopper_kernel_.emplace(device, programs::arithmetic_generated_hopper, "run_program");
    for (ClassProgram& program : draw_programs(InstructionSet::hopper, device.info(), 90, seed))
      programs_.push_back(std::move(program));
  }
  steps_ = upload(device, steps_of(programs_));
  cells_ = device.allocate(kCellBytes * groups() * group_size_);
}

u32 Interpreter::laps(std::size_t program) const {
  return std::max(laps_ / programs_[program].slowness, 1U);
}

u32 Interpreter::evaluations(std::size_t program) const {
  const auto bursts = [](u32 step) { return (step & kBursts) != 0; };
  return kProgramSteps + (variants_ - 1) * std::ranges::count_if(programs_[program].order, bursts);
}

ProgramLaunch Interpreter::launch_of(std::size_t program, u32 nonce) const {
  return {.format = programs_[program].format,
          .first_step = static_cast<u32>(program * kProgramSteps),
          .diverges = programs_[program].diverges ? 1U : 0U,
          .copies = copies_,
          .laps = laps(program),
          .variants = variants_,
          .nonce = nonce};
}

void Interpreter::enqueue(const ProgramLaunch& launch, u64 groups, const Buffer& records,
                          const Buffer& trace) {
  Kernel& kernel =
      launch.first_step / kProgramSteps < first_of_hopper_ ? kernel_ : hopper_kernel_.value();
  kernel.launch({groups, group_size_}, launch, *steps_, records, trace, *cells_);
}

void Interpreter::audit_programs(Audit& audit) const {
  const std::vector<u32> sent = steps_of(programs_);
  std::vector<u32> held(sent.size());
  device_.read(*steps_, 0, std::as_writable_bytes(std::span(held)));
  const auto [one, other] = std::ranges::mismatch(sent, held);
  if (one == sent.end()) return;
  audit.attribute_to(FindingKind::transfer);
  audit.expect("a step of the program that was uploaded", *one, *other);
}

}  // namespace twinbench::generated
