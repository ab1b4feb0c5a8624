#pragma once

#include <memory>
#include <optional>
#include <string>

#include "backends/kernel.hpp"
#include "workloads/matrix/job.hpp"
#include "workloads/matrix/reference.hpp"

namespace twinbench::matrix {

// Whatever multiplies: the vendor's library where it may and can, and else the best of our kernels
// for the device.
class Multiplier {
 public:
  // Throws Skip if there is none for the format.
  Multiplier(const Product& product, Device& device);

  std::string name() const;
  // Whether the operands are to be in the blocks of device/blocks.h.
  bool takes_blocks() const { return path_ == Path::staged || path_ == Path::hopper; }
  void enqueue(const Bands& bands, const Buffer& a, const Buffer& b, const Buffer& c);

 private:
  enum class Path { library, plain, staged, hopper };

  u32 format_;
  u64 multiprocessors_;
  Path path_ = Path::library;
  std::unique_ptr<MatrixLibrary> library_;
  std::optional<Kernel> kernel_;
};

// Those of the base cases.
void expect_programs(Device& device);

}  // namespace twinbench::matrix
