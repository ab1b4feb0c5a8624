#pragma once

#include <exception>

#include "harness/protocol.hpp"

namespace twinbench {

class Interrupted : public std::exception {};

// Who hears of a case while it runs.
class Listener {
 public:
  virtual ~Listener() = default;
  virtual bool stop_requested() const { return false; }
  virtual void expect_seconds_left(double /*seconds*/) {}
  virtual void estimate_iteration(double /*seconds*/) {}
  // What is known of the case, in case the worker does not live to say more.
  virtual void so_far(const CaseReport& /*report*/) {}
};

}  // namespace twinbench
