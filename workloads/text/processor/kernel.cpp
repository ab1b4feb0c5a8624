#include "workloads/text/processor/kernel.hpp"

#include <algorithm>

#include "programs/text_processor.hpp"

namespace twinbench::text {
namespace {

constexpr u64 kHeldColumnBytes = 88;  // a HeldColumn of device/lines.h

}  // namespace

bool ProcessorKernel::suits(const DeviceInfo& device) {
  return device.type == DeviceType::cpu && vector_width(device) > 1;
}

ProcessorKernel::ProcessorKernel(Device& device, const Dataset& dataset)
    : kernel_(device, programs::text_processor, "scan_text_on_processor"),
      held_columns_(std::max<u64>(
          1, std::min<u64>(std::ranges::max(dataset.units, {}, &Unit::columns).columns,
                           device.info().local_memory_bytes / 2 / kHeldColumnBytes))) {}

void ProcessorKernel::launch(u64 count, const ScanLaunch& launch, const Buffer& text,
                             const Buffer& tasks, const Buffer& records, const Buffer& partials,
                             const Buffer& bins) {
  kernel_.launch({count, 1, held_columns_ * kHeldColumnBytes}, launch, text, tasks, records,
                 partials, bins, held_columns_);
}

}  // namespace twinbench::text
