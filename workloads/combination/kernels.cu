#include "backends/cuda/launch.hpp"
#include "workloads/combination/kernels.hpp"
#include "workloads/common/guard.hpp"

namespace twinbench::combination {
namespace {

// Each header builds on those before it.
// clang-format off
#include "workloads/combination/device/dialect.cuh"
#include "workloads/combination/device/combination_subsets.h"
#include "workloads/combination/device/combination_list.h"
#include "workloads/combination/device/combination_cover.h"
#include "workloads/combination/device/combination_bit_sets.h"
#include "workloads/combination/device/combination_marks.h"
// clang-format on

extern __shared__ uint4 local_memory[];

__global__ void list_kernel(ListLaunch launch, const u64* __restrict__ binomials,
                            u16* __restrict__ output) {
  list_tile(launch, binomials, output, reinterpret_cast<u16*>(local_memory));
}

__global__ void bit_sets_kernel(CoverLaunch launch, const u64* __restrict__ binomials,
                                const u32* __restrict__ first_symbol,
                                const u16* __restrict__ column_of,
                                const RowSet* __restrict__ row_sets,
                                GroupTally* __restrict__ results) {
  cover_by_bit_sets(launch, binomials, first_symbol, column_of, row_sets, results,
                    reinterpret_cast<Tally*>(local_memory));
}

__global__ void marks_kernel(CoverLaunch launch, const u64* __restrict__ binomials,
                             const u32* __restrict__ first_symbol, const u16* __restrict__ cells,
                             GroupTally* __restrict__ results) {
  cover_by_marks(launch, binomials, first_symbol, cells, results,
                 reinterpret_cast<Tally*>(local_memory));
}

using cuda::pointer;

cuda::Grid grid_of(const Shape& shape) {
  return {dim3(shape.groups), dim3(shape.group_size), shape.local_bytes};
}

class CudaKernels : public Kernels {
 public:
  explicit CudaKernels(Device& device)
      : list_(device, list_kernel),
        bit_sets_(device, bit_sets_kernel),
        marks_(device, marks_kernel) {}

  std::size_t max_group_size() const override {
    return std::min({list_.max_group_size(), bit_sets_.max_group_size(), marks_.max_group_size()});
  }

  void list(const Shape& shape, const ListLaunch& launch, const Buffer& binomials,
            Buffer& output) override {
    list_.launch(grid_of(shape), launch, pointer<u64>(binomials),
                 payload<u16>(cuda::address(output)));
  }

  void cover_by_bit_sets(const Shape& shape, const CoverLaunch& launch, const DeviceTable& table,
                         Buffer& results) override {
    bit_sets_.launch(grid_of(shape), launch, pointer<u64>(*table.binomials),
                     pointer<u32>(*table.first_symbol), pointer<u16>(*table.column_of),
                     pointer<RowSet>(*table.contents), payload<GroupTally>(cuda::address(results)));
  }

  void cover_by_marks(const Shape& shape, const CoverLaunch& launch, const DeviceTable& table,
                      Buffer& results) override {
    marks_.launch(grid_of(shape), launch, pointer<u64>(*table.binomials),
                  pointer<u32>(*table.first_symbol), pointer<u16>(*table.contents),
                  payload<GroupTally>(cuda::address(results)));
  }

 private:
  cuda::KernelOf<list_kernel> list_;
  cuda::KernelOf<bit_sets_kernel> bit_sets_;
  cuda::KernelOf<marks_kernel> marks_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(Cuda, Device& device) {
  return std::make_unique<CudaKernels>(device);
}

}  // namespace twinbench::combination
