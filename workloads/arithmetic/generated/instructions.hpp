#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "backends/device.hpp"
#include "workloads/arithmetic/generated/number_formats.hpp"

// The instructions that a device's kernel holds, and the programs that are drawn from them.
namespace twinbench::generated {

#include "workloads/arithmetic/generated/device/records.h"

// What a name such as "cvt.rz.f16.f32" says.
struct Instruction {
  // `of_ptx` is false where OpenCL's laxer promises hold.
  Instruction(std::string_view spelled, bool of_ptx, u32 row_in_table = 0);
  bool has(std::string_view modifier) const;

  std::string_view name;
  std::string_view operation;
  std::vector<std::string_view> modifiers;
  Type result;
  Type source;
  Rounding rounding = Rounding::nearest;
  bool is_ptx;
  u32 row;
};

// A class of instructions, in an order that is drawn from the seed.
struct ClassProgram {
  std::string_view name;  // of the class: "f32"
  std::string_view unit;  // the same in a sentence: "the f32 arithmetic"
  OperandFormat format{};
  bool diverges = false;
  u32 slowness = 1;  // by which its laps are divided
  std::vector<Instruction> instructions;
  std::vector<u32> order;  // kProgramSteps indices into those, perhaps with kFeeds or kBursts

  const Instruction& instruction_at(u32 step, const Evaluation& evaluation) const;
};

// The kernels hold one each.
enum class InstructionSet { ptx, hopper, opencl, matrix_units };

// One for each class of which the device has an instruction. `ptx_level` is the kernel's.
std::vector<ClassProgram> draw_programs(InstructionSet set, const DeviceInfo& device,
                                        unsigned ptx_level, u32 seed);
// What the kernel loads: each program's steps in turn.
std::vector<u32> steps_of(std::span<const ClassProgram> programs);

}  // namespace twinbench::generated
