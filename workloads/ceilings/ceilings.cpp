#include "workloads/ceilings/ceilings.hpp"

#include "workloads/ceilings/measurements.hpp"

namespace twinbench {

std::map<std::string, double> measure_ceilings(Device& device, Launcher& launcher, Audit& audit) {
  ceilings::Figures all;
  for (const auto measure :
       {ceilings::measure_fill, ceilings::measure_copies, ceilings::measure_integers}) {
    Audit own(audit.nonce());
    ceilings::Figures figures = measure(device, launcher, own);
    if (own.passed()) all.merge(figures);
    audit.merge(own);
  }
  return all;
}

}  // namespace twinbench
