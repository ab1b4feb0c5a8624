#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "backends/kernel.hpp"
#include "workloads/arithmetic/generated/instructions.hpp"
#include "workloads/audit/output_buffer.hpp"

namespace twinbench::generated {

// The kernels on one device, with their programs and the shape of their launches.
class Interpreter {
 public:
  // Without `laps`, as many as suit the device.
  Interpreter(InstructionSet set, Device& device, u32 seed, std::optional<u32> laps);

  const std::vector<ClassProgram>& programs() const { return programs_; }
  u32 streams() const { return streams_; }  // of each program
  u32 copies() const { return copies_; }    // of each stream: enough for a majority
  u32 groups() const { return streams_ * copies_; }
  u32 group_size() const { return group_size_; }
  u32 warp() const { return std::min(group_size_, 32U); }
  u32 laps(std::size_t program) const;
  // Of one work-item in a lap, with the variants of its bursts.
  u32 evaluations(std::size_t program) const;

  // All laps of the program; the caller adds the keys and what is watched.
  ProgramLaunch launch_of(std::size_t program, u32 nonce) const;
  // At most groups() of them.
  void enqueue(const ProgramLaunch& launch, u64 groups, const Buffer& records, const Buffer& trace);
  // A damaged copy of a program would make right instructions look wrong.
  void audit_programs(Audit& audit) const;

 private:
  Device& device_;
  Kernel kernel_;
  std::vector<ClassProgram> programs_;
  std::size_t first_of_hopper_;  // the programs from there on have a kernel of their own
  std::optional<Kernel> hopper_kernel_;
  u32 streams_;
  u32 copies_;
  u32 group_size_;
  u32 laps_;
  u32 variants_;  // of a burst
  std::unique_ptr<Buffer> steps_;
  std::unique_ptr<Buffer> cells_;
};

}  // namespace twinbench::generated
