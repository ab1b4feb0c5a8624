#pragma once

// The instructions that only Hopper has: X(class, form, name, columns, last operands), with the
// forms of forms.h.

// clang-format off
// A comes from registers or from local memory. The last operands are the signs of A and B, and
// whether each of those that lie in memory is transposed.
#define WGMMA(X, format, from, columns, rest, last) \
  X(wgmma_##format, FROM_##from, "wgmma.mma_async.sync.aligned.m64n" #columns rest, columns, last)
#define WGMMA_OF_16_BITS(X, type) \
  WGMMA(X, type, REGISTERS, 32, "k16.f32." #type "." #type, ", 1, 1, 0") \
  WGMMA(X, type, MEMORY, 64, "k16.f32." #type "." #type, ", 1, 1, 0, 0") \
  WGMMA(X, type, REGISTERS, 128, "k16.f32." #type "." #type, ", 1, 1, 0") \
  WGMMA(X, type, MEMORY, 256, "k16.f32." #type "." #type, ", 1, 1, 0, 0")
#define BULK(X, form, name) X(bulk_copies, form, name, 0, "")
#define INWARDS ".shared::cluster.global.mbarrier::complete_tx::bytes"

#define HOPPER_INSTRUCTIONS(X) \
  WGMMA_OF_16_BITS(X, f16) \
  WGMMA_OF_16_BITS(X, bf16) \
  WGMMA(X, tf32, REGISTERS, 64, "k8.f32.tf32.tf32", ", 1, 1") \
  WGMMA(X, tf32, MEMORY, 128, "k8.f32.tf32.tf32", ", 1, 1") \
  WGMMA(X, f8, REGISTERS, 64, "k32.f32.e5m2.e5m2", ", 1, 1") \
  WGMMA(X, f8, MEMORY, 128, "k32.f32.e4m3.e4m3", ", 1, 1") \
  WGMMA(X, i8, REGISTERS, 64, "k32.s32.u8.u8", "") \
  WGMMA(X, i8, MEMORY, 128, "k32.s32.s8.s8", "") \
  BULK(X, LOAD_BYTES, "cp.async.bulk" INWARDS) \
  BULK(X, STORE_BYTES, "cp.async.bulk.global.shared::cta.bulk_group") \
  BULK(X, LOAD_BOX, "cp.async.bulk.tensor.1d" INWARDS) \
  BULK(X, STORE_BOX, "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group") \
  BULK(X, STORE_BOX, "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group")
// clang-format on
