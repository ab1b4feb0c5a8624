#include "workloads/arithmetic/generated/instructions.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "workloads/arithmetic/generated/device/opencl_instructions.h"
#include "workloads/arithmetic/generated/device/ptx_instructions.h"
#include "workloads/arithmetic/generated/hopper/device/instructions.h"
#include "workloads/arithmetic/generated/matrix_units/device/instructions.h"
#include "workloads/audit/random.hpp"

namespace twinbench::generated {
namespace {

struct InstructionClass {
  std::string_view name;
  std::string_view group;  // of the tables
  std::string_view unit;
  OperandFormat format;
  u32 slowness = 1;
  bool bursts = false;
};

constexpr OperandFormat kFloats{8, 23}, kWords{0, 32}, kLongWords{0, 64};
constexpr std::string_view kDivergent = "branches";

constexpr std::array<InstructionClass, 28> kClasses = {{
    {"f32", "f32", "the f32 arithmetic", kFloats, 4, true},
    {"conversions", "conversions", "the conversions of f32", kFloats, 8, true},
    {"special", "special", "the special functions", kFloats, 16, true},
    {"f64", "f64", "the f64 arithmetic", {11, 52}, 8, true},
    {"f16", "f16", "the f16 arithmetic", {5, 10}, 16, true},
    {"bf16", "bf16", "the bf16 arithmetic", {8, 7}, 16, true},
    {"i32", "i32", "the 32-bit integer arithmetic", kWords, 4, true},
    {"i64", "i64", "the 64-bit integer arithmetic", kLongWords, 16, true},
    {"warp", "warp", "the shuffles, votes and reductions", kWords, 32, true},
    {"memory", "memory", "the gathers, scatters and integer atomics", kLongWords, 16},
    {"float-atomics", "float_atomics", "the atomics on floats", kFloats, 16},
    {kDivergent, "i32", "the divergent branches", kWords, 8},
    {"tensor-f16", "tensor_f16", "the f16 tensor cores", {5, 10, 1}, 8},
    {"tensor-bf16", "tensor_bf16", "the bf16 tensor cores", {8, 7, 1}, 8},
    {"tensor-tf32", "tensor_tf32", "the tf32 tensor cores", {8, 23, 1}, 8},
    {"tensor-f8", "tensor_f8", "the f8 tensor cores", {4, 3, 1}, 8},
    {"tensor-i8", "tensor_i8", "the i8 tensor cores", {0, 8, 1}, 8},
    {"tensor-f64", "tensor_f64", "the f64 tensor cores", {11, 52, 1}, 8},
    {"staging", "staging", "the moves of tiles", kLongWords, 16},
    {"wgmma-f16", "wgmma_f16", "the f16 tensor cores", {5, 10, 1}, 32},
    {"wgmma-bf16", "wgmma_bf16", "the bf16 tensor cores", {8, 7, 1}, 32},
    {"wgmma-tf32", "wgmma_tf32", "the tf32 tensor cores", {8, 23, 1}, 32},
    {"wgmma-f8", "wgmma_f8", "the f8 tensor cores", {4, 3, 1}, 32},
    {"wgmma-i8", "wgmma_i8", "the i8 tensor cores", {0, 8, 1}, 32},
    {"bulk-copies", "bulk_copies", "the bulk copies", kLongWords, 32},
    {"matrix-f16", "matrix_f16", "the f16 matrix units", {5, 10, 1, 1}},
    {"matrix-bf16", "matrix_bf16", "the bf16 matrix units", {8, 7, 1, 1}},
    {"matrix-i8", "matrix_i8", "the i8 matrix units", {0, 8, 1, 1}},
}};

struct Row {
  std::string_view group;
  bool is_offered;
  std::string_view name;
};

std::vector<Row> rows_for(InstructionSet set, const DeviceInfo& device, unsigned ptx_level) {
#define MATRIX_ROW(group, name, function) {#group, true, name},
  if (set == InstructionSet::matrix_units) return {MATRIX_INSTRUCTIONS(MATRIX_ROW)};
#define HOPPER_ROW(group, form, name, columns, last) {#group, true, name},
  if (set == InstructionSet::hopper) return {HOPPER_INSTRUCTIONS(HOPPER_ROW)};
#define PTX_ROW(group, level, form, name) {#group, static_cast<int>(ptx_level) >= (level), name},
  if (set == InstructionSet::ptx) return {PTX_INSTRUCTIONS(PTX_ROW)};
  // The embedded profile leaves the rounding open.
  const bool ANY = true, FLOATS = !device.embedded_profile;
  const bool DOUBLES = FLOATS && device.fp64, HALVES = FLOATS && device.fp16;
#define OPENCL_ROW(group, needs, name, expression) {#group, needs, name},
  return {OPENCL_INSTRUCTIONS(OPENCL_ROW)};
}

// Each instruction comes about equally often. If it `feeds`, a quarter of the steps take the last
// one's result.
std::vector<u32> draw_order(std::size_t instructions, bool feeds, Random& random) {
  std::vector<u32> order(kProgramSteps);
  const u64 first = random.below(instructions);
  for (std::size_t at = 0; at < order.size(); ++at) {
    order[at] = (first + at) % instructions | (feeds && random.below(4) == 0 ? u32{kFeeds} : 0);
    std::swap(order[at], order[random.below(at + 1)]);
  }
  return order;
}

// A step that is fed has none, so that a variant does not depend on the steps before it.
void add_bursts(ClassProgram& program) {
  for (u32& step : program.order) {
    if (step < kFeeds && program.instructions[step].operation != "atom") step |= kBursts;
  }
}

}  // namespace

Instruction::Instruction(std::string_view spelled, bool of_ptx, u32 row_in_table)
    : name(spelled),
      operation(spelled.substr(0, spelled.find('.'))),
      is_ptx(of_ptx),
      row(row_in_table) {
  int types = 0;
  for (std::size_t at = operation.size(); at < name.size();) {
    const std::string_view word = name.substr(at + 1, name.find('.', at + 1) - at - 1);
    at += word.size() + 1;
    if (const auto type = type_named(word)) {
      // The result's comes first. A tensor core's last is that of what it adds to.
      if (++types <= 2) source = *type;
      if (types == 1) result = *type;
    } else {
      modifiers.push_back(word);
    }
  }
  if (has("rz") || has("rzi")) rounding = Rounding::to_zero;
  if (has("rm") || has("rmi")) rounding = Rounding::down;
  if (has("rp") || has("rpi")) rounding = Rounding::up;
  if (has("rna")) rounding = Rounding::ties_away;
}

bool Instruction::has(std::string_view modifier) const {
  return std::ranges::find(modifiers, modifier) != modifiers.end();
}

const Instruction& ClassProgram::instruction_at(u32 step, const Evaluation& evaluation) const {
  return instructions[order[step_taken(step, diverges ? 1 : 0, evaluation.c)] % kFeeds];
}

std::vector<ClassProgram> draw_programs(InstructionSet set, const DeviceInfo& device,
                                        unsigned ptx_level, u32 seed) {
  const std::vector<Row> rows = rows_for(set, device, ptx_level);
  const bool is_ptx = set == InstructionSet::ptx || set == InstructionSet::hopper;
  Random random(seed);
  std::vector<ClassProgram> programs;
  for (const InstructionClass& one : kClasses) {
    ClassProgram program{one.name, one.unit, one.format, one.name == kDivergent, one.slowness};
    for (u32 row = 0; row < rows.size(); ++row) {
      if (rows[row].group == one.group && rows[row].is_offered)
        program.instructions.emplace_back(rows[row].name, is_ptx, row);
    }
    if (program.instructions.empty()) continue;
    program.order = draw_order(program.instructions.size(), one.format.of_tiles == 0, random);
    if (one.bursts) add_bursts(program);
    programs.push_back(std::move(program));
  }
  return programs;
}

std::vector<u32> steps_of(std::span<const ClassProgram> programs) {
  std::vector<u32> steps;
  for (const ClassProgram& program : programs) {
    for (const u32 step : program.order)
      steps.push_back(program.instructions[step % kFeeds].row | (step & (kFeeds | kBursts)) |
                      kCounts);
  }
  return steps;
}

}  // namespace twinbench::generated
