#pragma once

#include <cstdint>
#include <memory>

#include "backends/device.hpp"
#include "workloads/job.hpp"

namespace twinbench::matrix {

struct Product {
  std::uint32_t format = 0;  // of backends/matrix/formats.h
  std::uint64_t order = 0;   // a multiple of 128
  std::uint64_t seed = 0;
  bool may_use_library = true;
  bool may_use_wgmma = true;
};

// A unit is a band of 128 rows of one product. Its poison and its check on the device are timed
// with it. Throws Skip if the device lacks the format or the memory.
std::unique_ptr<Job> make_job(const Product& product, Device& device, Launcher& launcher);

}  // namespace twinbench::matrix
