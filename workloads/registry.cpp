#include "workloads/workload.hpp"

namespace twinbench {

const std::vector<Workload>& workloads() {
  static const std::vector<Workload> kAll = {};
  return kAll;
}

}  // namespace twinbench
