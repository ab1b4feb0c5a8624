#include "workloads/ceilings/ceilings.hpp"

#include "platform/stopwatch.hpp"
#include "workloads/ceilings/measurements.hpp"

namespace twinbench {
namespace {

struct OutOfPatience {};

// Ends a measurement that a simulator or a crawling device would drag out.
class ImpatientLauncher final : public Launcher {
 public:
  explicit ImpatientLauncher(Launcher& launcher) : launcher_(launcher) {}

  void launch(const Slicing& slicing, Range range,
              const std::function<void(Range)>& enqueue) override {
    launcher_.launch(slicing, range, enqueue);
  }

  void checkpoint() const override {
    constexpr double kPatienceSeconds = 5;
    launcher_.checkpoint();
    if (elapsed_.seconds() > kPatienceSeconds) throw OutOfPatience();
  }

 private:
  Launcher& launcher_;
  Stopwatch elapsed_;
};

template <typename Measure>
ceilings::Figures within_patience(Measure measure, Device& device, Launcher& launcher,
                                  Audit& audit) {
  ImpatientLauncher impatient(launcher);
  try {
    return measure(device, impatient, audit);
  } catch (const OutOfPatience&) {
    return {};
  }
}

}  // namespace

std::map<std::string, double> measure_ceilings(Device& device, Launcher& launcher, Audit& audit) {
  ceilings::Figures all;
  for (const auto measure :
       {ceilings::measure_fill, ceilings::measure_copies, ceilings::measure_integers}) {
    Audit own(audit.nonce());
    ceilings::Figures figures = within_patience(measure, device, launcher, own);
    if (own.passed()) all.merge(figures);
    audit.merge(own);
  }
  return all;
}

}  // namespace twinbench
