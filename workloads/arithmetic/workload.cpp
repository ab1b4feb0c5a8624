// Arithmetic: a load with a known answer on each kind of unit, on every multiprocessor.

#include "workloads/workload.hpp"

#include <array>
#include <string>

#include "platform/quantities.hpp"
#include "programs/arithmetic.hpp"
#include "programs/arithmetic_generated.hpp"
#include "programs/arithmetic_generated_hopper.hpp"
#include "programs/arithmetic_hopper.hpp"
#include "workloads/arithmetic/generated/job.hpp"
#include "workloads/arithmetic/job.hpp"
#include "workloads/audit/random.hpp"

namespace twinbench {
namespace arithmetic {
namespace {

constexpr std::array<Load, 8> kLoads = {{
    {"f32", predict_f32, 192, 64, true},
    {"f64", predict_f64, 128, 32, true, 1, 15},
    {"f16", predict_f16, 1024, 8, true, 2},
    {"i32", predict_i32, 64, 32, true},
    {"special", predict_special, 1024, 8, false},
    {"tensor", predict_tensor, 6, 1, false, 2, 10},
    {"shared", predict_shared, 64, 4, false, 2},
    {"atomic", predict_atomic, 32, 16, false},
}};

void expect_tensor_programs(Device& device) {
  expect_program(device, programs::arithmetic);
  if (device.info().ptx_level == 90) expect_program(device, programs::arithmetic_hopper);
}

void expect_generated_programs(Device& device) {
  expect_program(device, programs::arithmetic_generated);
  if (device.info().ptx_level == 90) expect_program(device, programs::arithmetic_generated_hopper);
}

Cases plan(const Request& request) {
  std::optional<u32> rounds;
  if (const auto text = request.option("--rounds"))
    rounds = parse_count("--rounds", *text, 1, 4096);
  generated::Choice choice{.seed = static_cast<u32>(Random(request.seed).next()), .laps = rounds};
  if (const auto text = request.option(generated::kProgramFlag)) read_program(*text, choice);
  Cases cases;
  for (const Load& load : kLoads) {
    const CaseInfo info{.name = "arithmetic/" + std::string(load.name),
                        .revision = load.revision,
                        .unit = "op/s",
                        .shareable = false,
                        .soak_weight = load.soak_weight,
                        .fills_gaps = load.soak_weight > 1,
                        .expect_programs = load.name == "tensor" ? expect_tensor_programs
                                                                 : expects<programs::arithmetic>};
    cases.push_back(make_case(info, [&load, rounds, choice, seed = request.seed](
                                        Device& device, Launcher& launcher) {
      if (load.name == "tensor" && device.info().matrix_lanes > 0)
        return generated::make_job({choice.seed, choice.key, choice.laps, true}, device, launcher);
      return make_job(load, seed, rounds, device, launcher);
    }));
  }
  const CaseInfo info{.name = "arithmetic/generated",
                      .unit = "op/s",
                      .shareable = false,
                      .soak_weight = 18,
                      .follows_pause = true,
                      .expect_programs = expect_generated_programs};
  cases.push_back(make_case(info, [choice](Device& device, Launcher& launcher) {
    return generated::make_job(choice, device, launcher);
  }));
  return cases;
}

}  // namespace
}  // namespace arithmetic

Workload arithmetic_workload() {
  return {
      "arithmetic",
      {{"--rounds", "N", "The length of each work-group's load (to suit the device)"},
       {generated::kProgramFlag, "HEX", "The generated program and operands of a finding", false}},
      arithmetic::plan};
}

}  // namespace twinbench
