#pragma once

#include "workloads/common/digest_kernel.hpp"
#include "workloads/common/output_buffer.hpp"

namespace twinbench {

// Computes word_digest.hpp's digest of an output where it lies.
class DeviceDigest {
 public:
  DeviceDigest(Device& device, Launcher& launcher);

  // Tells `audit` whether the kernel ran, over every block, in this pass.
  std::uint64_t of(const OutputBuffer& output, Range blocks, std::uint32_t key, Audit& audit);

 private:
  Launcher& launcher_;
  std::unique_ptr<DigestKernel> kernel_;
  std::uint32_t groups_;
  std::uint64_t most_blocks_;
  OutputBuffer records_;
};

}  // namespace twinbench
