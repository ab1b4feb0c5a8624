#include "backends/opencl/launch.hpp"
#include "embedded/prelude_cl.hpp"
#include "embedded/text_cl.hpp"
#include "embedded/text_fields_h.hpp"
#include "embedded/text_prelude_cl.hpp"
#include "embedded/text_records_h.hpp"
#include "embedded/text_sums_h.hpp"
#include "embedded/text_task_h.hpp"
#include "workloads/text/kernels.hpp"

namespace twinbench::text {
namespace {

opencl::Kernel build_scan(Device& device) {
  using namespace embedded;
  return opencl::Program(device, {prelude_cl, text_prelude_cl, text_records_h, text_fields_h,
                                  text_sums_h, text_task_h, text_cl})
      .kernel("scan_text");
}

class OpenClKernels final : public Kernels {
 public:
  explicit OpenClKernels(Device& device) : scan_(build_scan(device)) {}

  std::size_t max_group_size() const override { return scan_.max_group_size(); }

  void enqueue_scan(const ScanBuffers& buffers, const ScanGrid& grid,
                    const ScanLaunch& launch) override {
    scan_.launch(opencl::Grid::linear(grid.tasks, grid.group_size), buffers.text, buffers.tasks,
                 launch, buffers.scratch, opencl::LocalBytes{grid.local_bytes}, buffers.records,
                 buffers.partials, buffers.bins);
  }

 private:
  opencl::Kernel scan_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device) {
  return std::make_unique<OpenClKernels>(device);
}

}  // namespace twinbench::text
