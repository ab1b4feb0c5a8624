#pragma once

// Copies from device memory to a group's own. From sm_80 on they pass through no register, so any
// number can be under way.

DEVICE void start_local_copy(LOCAL uint4* to, GLOBAL const uint4* from) {
#if PTX_LEVEL >= 80
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
               :
               : "r"(local_address(to)), "l"((u64)from)
               : "memory");
#else
  *to = *from;
#endif
}

// Of this work-item.
DEVICE void finish_local_copies() {
#if PTX_LEVEL >= 80
  asm volatile("cp.async.wait_all;" : : : "memory");
#endif
}
