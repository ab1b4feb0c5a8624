#pragma once

#include "workloads/arithmetic/generated/device/records.h"

// Which of its group's cells a work-item uses, where its third operand is `c`. Neighbouring lanes
// lie far apart, so that their accesses gather and scatter.
DEVICE u32 cell_of(u64 c) {
  return (item_id() * 37 & (group_size() - 1)) * kCells + ((u32)c >> 1 & (kCells - 1));
}
