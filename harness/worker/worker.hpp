#pragma once

namespace twinbench {

// The whole life of a worker process. Returns its exit code.
int serve_as_worker();

}  // namespace twinbench
