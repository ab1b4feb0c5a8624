#pragma once

// Device code for Hopper's `wgmma` and its copy engine, the same through CUDA and OpenCL. Addresses
// of local memory are those of `local_address`.

// A tile has rows of 128 bytes, and starts at a multiple of 1,024. This is where the hardware looks
// for the 16 bytes `piece` of a row, which spreads a column over all banks.
DEVICE u32 swizzled(u32 row, u32 piece) {
  return row * 128 + (piece ^ row % 8) * 16;
}

// Of 32 bytes of each row, from `address` in the first.
DEVICE u64 tile_descriptor(u32 address) {
  const u64 kSwizzle = 1, kToNextEightRows = 1024 / 16;
  return kSwizzle << 62 | kToNextEightRows << 32 | 1 << 16 | (address & 0x3FFFF) >> 4;
}

// Of rows of 32 bytes in squares of 8 rows and 16 bytes: a row's two squares, and then the next
// rows.
DEVICE u64 squares_descriptor(u32 address) {
  const u64 kToNextSquare = 128 / 16, kToNextEightRows = 256 / 16;
  return kToNextEightRows << 32 | kToNextSquare << 16 | (address & 0x3FFFF) >> 4;
}

// The tensor cores and the copy engine then see what this work-item has written.
DEVICE void show_to_engines() {
  asm volatile(SM_90A("fence.proxy.async;") : : : "memory");
}

// A lane's sums, for a product of so many columns, as the operands %8 and up. For each eight
// columns it has four, laid out as in tensor.h; warp w of a warpgroup has the rows from 16 w.
// clang-format off
#define SUMS_TEXT_32 "%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23"
#define SUMS_TEXT_64 SUMS_TEXT_32 "," \
  "%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39"
#define SUMS_TEXT_128 SUMS_TEXT_64 "," \
  "%40,%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55," \
  "%56,%57,%58,%59,%60,%61,%62,%63,%64,%65,%66,%67,%68,%69,%70,%71"
#define SUMS_TEXT_256 SUMS_TEXT_128 "," \
  "%72,%73,%74,%75,%76,%77,%78,%79,%80,%81,%82,%83,%84,%85,%86,%87," \
  "%88,%89,%90,%91,%92,%93,%94,%95,%96,%97,%98,%99,%100,%101,%102,%103," \
  "%104,%105,%106,%107,%108,%109,%110,%111,%112,%113,%114,%115,%116,%117,%118,%119," \
  "%120,%121,%122,%123,%124,%125,%126,%127,%128,%129,%130,%131,%132,%133,%134,%135"
#define SUMS_8(s) "+r"((s)[0]), "+r"((s)[1]), "+r"((s)[2]), "+r"((s)[3])
#define SUMS_32(s) SUMS_8(s), SUMS_8((s) + 4), SUMS_8((s) + 8), SUMS_8((s) + 12)
#define SUMS_64(s) SUMS_32(s), SUMS_32((s) + 16)
#define SUMS_128(s) SUMS_64(s), SUMS_64((s) + 32)
#define SUMS_256(s) SUMS_128(s), SUMS_128((s) + 64)
// The same behind eight operands of no use, so that the inputs can follow.
#define ONLY_SUMS(columns, s, spare) "+r"(spare), "+r"(spare), "+r"(spare), "+r"(spare), \
  "+r"(spare), "+r"(spare), "+r"(spare), "+r"(spare), SUMS_##columns(s)
// clang-format on

// A warpgroup's `wgmma` instructions go between these two, and run while it goes on.
DEVICE void begin_products() {
  asm volatile(SM_90A("wgmma.fence.sync.aligned;") : : : "memory");
}

DEVICE void end_products() {
  asm volatile(SM_90A("wgmma.commit_group.sync.aligned;") : : : "memory");
}

// Until they have all ended. The compiler reads no sum before that.
DEVICE void await_products(u32* sums, u32 count) {
  asm volatile(SM_90A("wgmma.wait_group.sync.aligned 0;") : : : "memory");
  UNROLL for (u32 at = 0; at < count; ++at) asm volatile("" : "+r"(sums[at]) : : "memory");
}

// A barrier in local memory that a copy's bytes arrive at. Its phases count from 0.
DEVICE void make_arrivals(u32 barrier, u32 count) {
  asm volatile(SM_90A("mbarrier.init.shared::cta.b64 [%0], %1;")
               :
               : "r"(barrier), "r"(count)
               : "memory");
}

DEVICE void arrive_at(u32 barrier) {
  asm volatile(SM_90A("mbarrier.arrive.shared::cta.b64 _, [%0];") : : "r"(barrier) : "memory");
}

DEVICE void expect_bytes(u32 barrier, u32 bytes) {
  asm volatile(SM_90A("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;")
               :
               : "r"(barrier), "r"(bytes)
               : "memory");
}

// A copy that never arrives ends the kernel within seconds, so that it cannot hang the card: a try
// rests for at most 200 ns.
DEVICE void await_phase(u32 barrier, u32 phase) {
#pragma unroll 1
  for (u32 tries = 0; tries < 1 << 25; ++tries) {
    u32 has_ended = 0;
    asm volatile(
        SM_90A("{.reg .pred p;\nmbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2, 200;\n"
               "selp.b32 %0, 1, 0, p;}")
        : "+r"(has_ended)
        : "r"(barrier), "r"(phase % 2)
        : "memory");
    if (has_ended != 0) return;
  }
  asm volatile("trap;");
}
