#pragma once

#include "backends/kernel.hpp"
#include "workloads/text/dataset/dataset.hpp"
#include "workloads/text/records.hpp"

namespace twinbench::text {

// The kernel for a processor with vectors. It takes the same tasks as a card's, and gives the same
// results.
class ProcessorKernel {
 public:
  static bool suits(const DeviceInfo& device);
  ProcessorKernel(Device& device, const Dataset& dataset);

  // Queues `count` tasks, from the launch's first.
  void launch(u64 count, const ScanLaunch& launch, const Buffer& text, const Buffer& tasks,
              const Buffer& records, const Buffer& partials, const Buffer& bins);

 private:
  Kernel kernel_;
  u32 held_columns_;
};

}  // namespace twinbench::text
