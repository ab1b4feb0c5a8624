#include "backends/opencl/launch.hpp"
#include "embedded/combination_bit_sets_h.hpp"
#include "embedded/combination_cl.hpp"
#include "embedded/combination_cover_h.hpp"
#include "embedded/combination_dialect_cl.hpp"
#include "embedded/combination_launches_h.hpp"
#include "embedded/combination_list_h.hpp"
#include "embedded/combination_marks_h.hpp"
#include "embedded/combination_subsets_h.hpp"
#include "embedded/prelude_cl.hpp"
#include "workloads/combination/kernels.hpp"

namespace twinbench::combination {
namespace {

class OpenClKernels : public Kernels {
 public:
  explicit OpenClKernels(const opencl::Program& program)
      : list_(program.kernel("list_kernel")),
        bit_sets_(program.kernel("bit_sets_kernel")),
        marks_(program.kernel("marks_kernel")) {}

  std::size_t max_group_size() const override {
    return std::min({list_.max_group_size(), bit_sets_.max_group_size(), marks_.max_group_size()});
  }

  void list(const Shape& shape, const ListLaunch& launch, const Buffer& binomials,
            Buffer& output) override {
    enqueue(list_, shape, launch, binomials, output);
  }

  void cover_by_bit_sets(const Shape& shape, const CoverLaunch& launch, const DeviceTable& table,
                         Buffer& results) override {
    enqueue(bit_sets_, shape, launch, *table.binomials, *table.first_symbol, *table.column_of,
            *table.contents, results);
  }

  void cover_by_marks(const Shape& shape, const CoverLaunch& launch, const DeviceTable& table,
                      Buffer& results) override {
    enqueue(marks_, shape, launch, *table.binomials, *table.first_symbol, *table.contents, results);
  }

 private:
  template <typename... Arguments>
  static void enqueue(opencl::Kernel& kernel, const Shape& shape, const Arguments&... arguments) {
    kernel.launch(opencl::Grid::linear(shape.groups, shape.group_size), arguments...,
                  opencl::LocalBytes{shape.local_bytes});
  }

  opencl::Kernel list_;
  opencl::Kernel bit_sets_;
  opencl::Kernel marks_;
};

}  // namespace

std::unique_ptr<Kernels> make_kernels(OpenCl, Device& device) {
  return std::make_unique<OpenClKernels>(opencl::Program(
      device,
      {embedded::prelude_cl, embedded::combination_dialect_cl, embedded::combination_launches_h,
       embedded::combination_subsets_h, embedded::combination_list_h, embedded::combination_cover_h,
       embedded::combination_bit_sets_h, embedded::combination_marks_h, embedded::combination_cl}));
}

}  // namespace twinbench::combination
