#pragma once

#include <functional>

#include "backends/device.hpp"

namespace twinbench::ceilings {

// A launch shorter than this grows fourfold, so none takes much over 4 ms.
inline constexpr double kLongEnoughSeconds = 1e-3;

double host_seconds(const std::function<void()>& work);

struct Timing {
  double device = 0;
  double host = 0;

  bool events_possible() const { return device > 0 && device <= host; }
  // Only a long launch can show this: the host's time includes that of the calls.
  bool clocks_agree() const { return events_possible() && device >= 0.9 * host; }
  double seconds() const { return clocks_agree() ? device : host; }
};

Timing time_launch(Device& device, const std::function<void()>& enqueue);

}  // namespace twinbench::ceilings
