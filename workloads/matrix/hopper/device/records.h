#pragma once

// What the host and the kernel share.

enum {
  kMultiplyingItems = 256,                // two warpgroups
  kHopperItems = kMultiplyingItems + 32,  // and a warp that fetches for them
};
