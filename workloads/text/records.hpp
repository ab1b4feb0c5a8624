#pragma once

#include "backends/dialect.h"

// The host's view of what it shares with the kernel.
namespace twinbench::text {

#include "workloads/text/device/lookup.h"
#include "workloads/text/device/records.h"

}  // namespace twinbench::text
