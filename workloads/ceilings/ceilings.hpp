#pragma once

#include <map>
#include <string>

#include "backends/device.hpp"
#include "workloads/job.hpp"

namespace twinbench {

// What the device can do at all, measured in launches of a few milliseconds:
//   fill_bytes_per_second      the driver's fill, on a buffer far larger than the cache; or plain
//                              stores from a kernel, where those are clearly faster
//   upload_bytes_per_second    from pinned memory
//   download_bytes_per_second  to pinned memory
//   integer_ops_per_second     32-bit instructions, counting each lane of a vector
//   launch_latency_seconds     of a kernel with no work, by the clock that times cases
// A key is left out if the device is too small or too slow for it, or got its work wrong; `audit`
// hears of the latter. Throws DeviceError.
std::map<std::string, double> measure_ceilings(Device& device, Launcher& launcher, Audit& audit);

}  // namespace twinbench
