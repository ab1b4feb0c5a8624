#include <algorithm>

#include "backends/opencl/launch.hpp"
#include "embedded/permutation_cl.hpp"
#include "embedded/permutation_dialect_cl.hpp"
#include "embedded/permutation_orders_h.hpp"
#include "embedded/permutation_scan_h.hpp"
#include "embedded/permutation_types_h.hpp"
#include "embedded/prelude_cl.hpp"
#include "workloads/permutation/kernels.hpp"

namespace twinbench::permutation {
namespace {

class OpenClKernels : public Kernels {
 public:
  explicit OpenClKernels(Device& device)
      : vectors_(device.info().int_vector_width > 1),
        program_(device,
                 {embedded::prelude_cl, embedded::permutation_dialect_cl,
                  embedded::permutation_types_h, embedded::permutation_orders_h,
                  embedded::permutation_scan_h, embedded::permutation_cl},
                 vectors_ ? "-DLANES=8" : "-DLANES=1"),
        scan_(program_.kernel("scan_kernel")),
        gather_(program_.kernel("gather_kernel")) {}

  u64 max_group_size() const override {
    // One work-item's vectors fill a processor core; more would only have to take turns.
    return vectors_ ? 1 : std::min(scan_.max_group_size(), gather_.max_group_size());
  }

  void enqueue(const ScanLaunch& launch, u32 group_size, const ScanBuffers& buffers) override {
    const opencl::LocalBytes shared{group_size * sizeof(Totals)};
    scan_.launch(opencl::Grid::linear(launch.groups, group_size), launch, buffers.distances,
                 buffers.splits, buffers.partials, shared);
    gather_.launch(opencl::Grid::linear(1, group_size), launch, buffers.distances, buffers.splits,
                   buffers.partials, buffers.result, shared);
  }

 private:
  bool vectors_;
  opencl::Program program_;
  opencl::Kernel scan_;
  opencl::Kernel gather_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device) {
  return std::make_unique<OpenClKernels>(device);
}

}  // namespace twinbench::permutation
