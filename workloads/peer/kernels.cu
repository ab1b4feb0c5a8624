#include "backends/dialect.h"
#include "workloads/audit/device/hash.h"

// Makes the words to send, one each. It is not timed.
extern "C" __global__ void peer_source(u32* words, u32 begin, u32 end, u32 salt, u32 factor,
                                       u32 key) {
  const u32 at = begin + (u32)global_id();
  if (at < end) words[at] = scramble(at ^ salt) * factor + key;
}

// Moves 16 bytes each. One of the buffers is a peer's.
extern "C" __global__ void peer_move(uint4* to, const uint4* from, u32 begin, u32 end) {
  const u32 at = begin + (u32)global_id();
  if (at < end) to[at] = from[at];
}
