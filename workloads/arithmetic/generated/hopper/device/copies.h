#pragma once

#include "backends/matrix/hopper.h"
#include "workloads/arithmetic/generated/device/records.h"

// The forms of the copy engine. Each work-item puts its a into the source and its b into the
// target, the first work-item starts one copy for the group, and each returns what it then finds.

// In words of 8 bytes, from the start of the group's device memory and of its local memory.
enum { kMapPlace = kMostItems, kBarrierPlace = kMostItems };

// Describes the group's first words to the copy engine, as one box. The device builds it, since
// OpenCL has no call for that.
DEVICE void make_tensor_map(GLOBAL u64* words, LOCAL u64* local_words) {
  if (item_id() < 16) local_words[item_id()] = 0;
  local_barrier();
#define SET_FIELD(field, value) \
  "tensormap.replace.tile." field ".shared::cta.b1024.b32 [%0], " value ";\n"
  if (item_id() == 0) {
    asm volatile(
        SM_90A("tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%0], %1;\n" SET_FIELD(
            "rank", "0") SET_FIELD("box_dim", "0, %2") SET_FIELD("global_dim", "0, %2")
                   SET_FIELD("element_stride", "0, 1") SET_FIELD("elemtype", "4"))  // u64
        :
        : "r"(local_address(local_words)), "l"((u64)words), "r"(group_size())
        : "memory");
  }
  local_barrier();
  if (item_id() < 32) {
    asm volatile(SM_90A("tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu"
                        ".sync.aligned [%0], [%1], 128;\n"
                        "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;\n"
                        "cp.async.bulk.commit_group;\ncp.async.bulk.wait_group.read 0;")
                 :
                 : "l"((u64)(words + kMapPlace)), "r"(local_address(local_words))
                 : "memory");
  }
  local_barrier();
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are texts and operands of asm
#define BARRIER local_address(local_words + kBarrierPlace)
#define COPY(from, to, start, text, wait)                                                       \
  {                                                                                             \
    from[item_id()] = a;                                                                        \
    to[item_id()] = b;                                                                          \
    if (item_id() == 0) make_arrivals(BARRIER, 1);                                              \
    show_to_engines();                                                                          \
    global_barrier();                                                                           \
    if (item_id() == 0) {                                                                       \
      start;                                                                                    \
      asm volatile(SM_90A(text)                                                                 \
                   :                                                                            \
                   : "r"(local_address(local_words)), "l"((u64)words),                          \
                     "l"((u64)(words + kMapPlace)), "r"(8 * group_size()), "r"(BARRIER), "r"(0) \
                   : "memory");                                                                 \
      wait;                                                                                     \
      asm volatile(SM_90A("mbarrier.inval.shared::cta.b64 [%0];") : : "r"(BARRIER) : "memory"); \
    }                                                                                           \
    global_barrier();                                                                           \
    return to[item_id()];                                                                       \
  }
#define LOAD(text) \
  COPY(words, local_words, expect_bytes(BARRIER, 8 * group_size()), text, await_phase(BARRIER, 0))
#define STORE(text)                 \
  COPY(local_words, words, (void)0, \
       text "\ncp.async.bulk.commit_group;\ncp.async.bulk.wait_group 0;", show_to_engines())
#define LOAD_BYTES(name, columns, last) LOAD(name " [%0], [%1], %3, [%4];")
#define LOAD_BOX(name, columns, last) LOAD(name " [%0], [%2, {%5}], [%4];")
#define STORE_BYTES(name, columns, last) STORE(name " [%1], [%0], %3;")
#define STORE_BOX(name, columns, last) STORE(name " [%2, {%5}], [%0];")
// NOLINTEND(bugprone-macro-parentheses)
