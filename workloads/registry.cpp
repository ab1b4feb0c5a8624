#include "workloads/combination/combination.hpp"
#include "workloads/fill/fill.hpp"
#include "workloads/permutation/permutation.hpp"
#include "workloads/text/workload.hpp"
#include "workloads/workload.hpp"

namespace twinbench {

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> kAll = {
      fill_workload(),
      permutation_workload(),
      combination_workload(),
      text_workload(),
  };
  return kAll;
}

}  // namespace twinbench
