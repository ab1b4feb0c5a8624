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

}  // namespace

std::map<std::string, double> measure_ceilings(Device& device, Launcher& launcher, Audit& audit) {
  ceilings::Figures all;
  for (const auto measure :
       {ceilings::measure_fill, ceilings::measure_copies, ceilings::measure_integers}) {
    Audit own(audit.nonce());
    ImpatientLauncher impatient(launcher);
    try {
      ceilings::Figures figures = measure(device, impatient, own);
      if (own.passed()) all.merge(figures);
      audit.merge(own);
    } catch (const OutOfPatience&) {
      audit.merge(own);
    } catch (...) {
      audit.merge(own);  // an error does not undo a wrong value
      throw;
    }
  }
  return all;
}

}  // namespace twinbench
