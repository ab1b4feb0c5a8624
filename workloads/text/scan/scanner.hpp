#pragma once

#include <memory>
#include <optional>

#include "backends/kernel.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/text/processor/kernel.hpp"
#include "workloads/text/scan/schedule.hpp"

namespace twinbench::text {

// Some units' padded bytes, from the start of a buffer.
struct DeviceText {
  std::unique_ptr<Buffer> buffer;
  Range units;
};

// A Scanner of such text will be made later.
void expect_scanner(Device& device, Suited suited);

// The kernel with its tasks and results, for text that others bring to the device.
class Scanner {
 public:
  // `launch_bytes` is the most text that one call of scan() is given.
  Scanner(Device& device, Launcher& launcher, const Dataset& dataset, u64 launch_bytes);

  u64 batch_units() const { return shape_.batch_units; }
  bool tries_plain_rows() const { return shape_.suited == Suited::plain_rows; }
  void prepare(const Pass& pass);
  // Scans the units of the pass that `text` holds.
  void scan(const Pass& pass, const DeviceText& text);
  // Reads the results, and audits what needs no parser: nonces, seals and the text's checksums.
  // Throws InputError if a checksum is wrong because the file has changed.
  Totals read_totals(Audit& audit) const;

 private:
  void read_tasks(Totals& totals, Audit& audit) const;
  void read_sums(Totals& totals) const;
  void audit_checksum(const Unit& unit, u32 actual, Audit& audit) const;

  Device& device_;
  Launcher& launcher_;
  const Dataset& dataset_;
  Shape shape_;
  std::optional<Kernel> kernel_;  // there is this one or the next
  std::optional<ProcessorKernel> processor_kernel_;
  Schedule schedule_;
  std::unique_ptr<Buffer> tasks_;
  std::unique_ptr<Buffer> lookups_;  // for the cards' kernel alone
  OutputBuffer records_;
  OutputBuffer partials_;
  OutputBuffer bins_;  // the kernel adds to the poison
};

}  // namespace twinbench::text
