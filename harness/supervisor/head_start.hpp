#pragma once

#include <memory>

#include "harness/supervisor/inventory.hpp"
#include "harness/supervisor/options.hpp"

// The start of a run that wants one answer from one device. A driver takes longer to start than the
// work does, so only one worker starts one: it lists the devices and stays on to do the case. It
// reads the input meanwhile, and opens the device while the sensors are asked.
namespace twinbench {

struct HeadStart {
  // If the options match any device, it holds only the one to use: a card before a processor, and
  // CUDA before OpenCL.
  Inventory inventory;
  // That device's, or null if it needs another. It dies with the calling thread.
  std::unique_ptr<WorkerHandle> worker;
};

// Starts the worker, and plans the cases while it does, since both list the user's files. Throws
// what plan_cases does.
Catalogue plan_beside_worker(const RunOptions& options, HeadStart& start);

// Goes on from there. The worker's first order must be for `first`. Throws what take_inventory
// does, and InputError.
HeadStart take_head_start(const RunOptions& options, const PlannedCase& first, HeadStart start);

}  // namespace twinbench
