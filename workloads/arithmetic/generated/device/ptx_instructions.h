#pragma once

// The instructions of NVIDIA's cards: X(class, the least PTX_LEVEL, form, name). A form, of
// ptx_forms.h, says how the operands are passed. The host reads the meaning from the name.

// clang-format off
#define EACH_ROUNDING(X, group, form, operation, types) \
  X(group, 0, form, operation ".rn" types) X(group, 0, form, operation ".rz" types) \
  X(group, 0, form, operation ".rm" types) X(group, 0, form, operation ".rp" types)
#define EACH_WHOLE_ROUNDING(X, group, form, types) \
  X(group, 0, form, "cvt.rni" types) X(group, 0, form, "cvt.rzi" types) \
  X(group, 0, form, "cvt.rmi" types) X(group, 0, form, "cvt.rpi" types)
#define EACH_SIGN(X, group, form, operation, bits) \
  X(group, 0, form, operation ".u" bits) X(group, 0, form, operation ".s" bits)

#define PTX_F32(X) \
  EACH_ROUNDING(X, f32, W_WW, "add", ".f32") \
  EACH_ROUNDING(X, f32, W_WW, "mul", ".f32") \
  EACH_ROUNDING(X, f32, W_WWW, "fma", ".f32") \
  X(f32, 0, W_WW, "sub.rn.f32") \
  X(f32, 0, W_WW, "add.rn.ftz.f32") \
  X(f32, 0, W_WW, "mul.rn.ftz.f32") \
  X(f32, 0, W_WWW, "fma.rn.ftz.f32") \
  X(f32, 0, W_WW, "add.rn.sat.f32") \
  X(f32, 0, W_WWW, "fma.rn.sat.f32") \
  X(f32, 0, W_WW, "div.rn.f32") \
  X(f32, 0, W_WW, "div.rz.f32") \
  X(f32, 0, W_W, "rcp.rn.f32") \
  X(f32, 0, W_W, "sqrt.rn.f32") \
  X(f32, 0, W_W, "abs.f32") \
  X(f32, 0, W_W, "neg.f32") \
  X(f32, 0, W_WW, "min.f32") \
  X(f32, 0, W_WW, "max.f32") \
  X(f32, 0, SELECT_F32, "setp.lt.f32") \
  X(f32, 0, SELECT_F32, "setp.gt.f32") \
  X(f32, 0, SELECT_F32, "setp.ge.f32") \
  X(f32, 0, SELECT_F32, "setp.eq.f32") \
  X(f32, 0, SELECT_F32, "setp.leu.f32") \
  X(f32, 0, SELECT_F32, "setp.neu.f32")

#define PTX_CONVERSIONS(X) \
  EACH_WHOLE_ROUNDING(X, conversions, W_W, ".s32.f32") \
  EACH_WHOLE_ROUNDING(X, conversions, W_W, ".f32.f32") \
  X(conversions, 0, W_W, "cvt.rzi.u32.f32") \
  X(conversions, 0, L_W, "cvt.rzi.s64.f32") \
  X(conversions, 0, L_W, "cvt.rni.u64.f32") \
  X(conversions, 0, L_W, "cvt.f64.f32") \
  EACH_ROUNDING(X, conversions, H_W, "cvt", ".f16.f32") \
  X(conversions, 80, H_W, "cvt.rn.bf16.f32") \
  X(conversions, 80, H_W, "cvt.rz.bf16.f32") \
  X(conversions, 80, W_WW, "cvt.rn.f16x2.f32") \
  X(conversions, 80, W_WW, "cvt.rn.bf16x2.f32") \
  X(conversions, 80, W_WW, "cvt.rz.bf16x2.f32") \
  X(conversions, 80, W_W, "cvt.rna.tf32.f32") \
  X(conversions, 89, H_WW, "cvt.rn.satfinite.e4m3x2.f32") \
  X(conversions, 89, H_WW, "cvt.rn.satfinite.e5m2x2.f32")

#define PTX_SPECIAL(X) \
  X(special, 0, W_W, "ex2.approx.f32") \
  X(special, 0, W_W, "ex2.approx.ftz.f32") \
  X(special, 0, W_W, "lg2.approx.f32") \
  X(special, 0, W_W, "lg2.approx.ftz.f32") \
  X(special, 0, W_W, "rsqrt.approx.f32") \
  X(special, 0, W_W, "rsqrt.approx.ftz.f32") \
  X(special, 0, W_W, "rcp.approx.ftz.f32") \
  X(special, 0, W_W, "sqrt.approx.f32") \
  X(special, 0, W_W, "sin.approx.f32") \
  X(special, 0, W_W, "cos.approx.f32") \
  X(special, 75, W_W, "tanh.approx.f32") \
  X(special, 0, W_WW, "div.approx.f32") \
  X(special, 0, W_WW, "div.full.f32")

#define PTX_F64(X) \
  EACH_ROUNDING(X, f64, L_LL, "add", ".f64") \
  EACH_ROUNDING(X, f64, L_LL, "mul", ".f64") \
  EACH_ROUNDING(X, f64, L_LLL, "fma", ".f64") \
  X(f64, 0, L_LL, "div.rn.f64") \
  X(f64, 0, L_L, "rcp.rn.f64") \
  X(f64, 0, L_L, "sqrt.rn.f64") \
  X(f64, 0, L_L, "rcp.approx.ftz.f64") \
  X(f64, 0, L_L, "rsqrt.approx.ftz.f64") \
  X(f64, 0, L_LL, "min.f64") \
  X(f64, 0, L_LL, "max.f64") \
  X(f64, 0, SELECT_L, "setp.lt.f64") \
  X(f64, 0, SELECT_L, "setp.geu.f64") \
  EACH_ROUNDING(X, f64, W_L, "cvt", ".f32.f64") \
  EACH_WHOLE_ROUNDING(X, f64, L_L, ".f64.f64") \
  X(f64, 0, W_L, "cvt.rni.s32.f64") \
  X(f64, 0, L_L, "cvt.rzi.s64.f64")

#define PTX_HALVES(X) \
  X(f16, 53, W_WW, "add.rn.f16x2") \
  X(f16, 53, W_WW, "sub.rn.f16x2") \
  X(f16, 53, W_WW, "mul.rn.f16x2") \
  X(f16, 53, W_WWW, "fma.rn.f16x2") \
  X(f16, 53, H_HHH, "fma.rn.f16") \
  X(f16, 80, W_WW, "min.f16x2") \
  X(f16, 80, W_WW, "max.f16x2") \
  X(f16, 53, SELECT_H, "setp.lt.f16") \
  X(f16, 75, W_W, "ex2.approx.f16x2") \
  X(f16, 75, W_W, "tanh.approx.f16x2") \
  X(f16, 0, W_H, "cvt.f32.f16") \
  X(f16, 0, W_H, "cvt.rni.s32.f16") \
  X(f16, 89, W_H, "cvt.rn.f16x2.e4m3x2") \
  X(f16, 89, W_H, "cvt.rn.f16x2.e5m2x2") \
  X(bf16, 80, W_WWW, "fma.rn.bf16x2") \
  X(bf16, 80, H_HHH, "fma.rn.bf16") \
  X(bf16, 80, W_WW, "min.bf16x2") \
  X(bf16, 80, W_WW, "max.bf16x2") \
  X(bf16, 90, W_WW, "add.rn.bf16x2") \
  X(bf16, 90, W_WW, "mul.rn.bf16x2") \
  X(bf16, 90, SELECT_H, "setp.gt.bf16") \
  X(bf16, 90, W_W, "ex2.approx.ftz.bf16x2") \
  X(bf16, 90, W_W, "tanh.approx.bf16x2") \
  X(bf16, 90, W_H, "cvt.f32.bf16")

#define PTX_I32(X) \
  X(i32, 0, W_WW, "add.s32") \
  X(i32, 0, W_WW, "sub.s32") \
  X(i32, 0, W_WW, "mul.lo.s32") \
  X(i32, 0, W_WWW, "mad.lo.s32") \
  EACH_SIGN(X, i32, W_WW, "mul.hi", "32") \
  EACH_SIGN(X, i32, L_WW, "mul.wide", "32") \
  EACH_SIGN(X, i32, W_WW, "div", "32") \
  EACH_SIGN(X, i32, W_WW, "rem", "32") \
  EACH_SIGN(X, i32, W_WW, "min", "32") \
  EACH_SIGN(X, i32, W_WW, "max", "32") \
  X(i32, 0, W_W, "abs.s32") \
  X(i32, 0, W_WWW, "sad.u32") \
  X(i32, 61, W_WWW, "dp4a.s32.s32") \
  X(i32, 61, W_WWW, "dp4a.u32.u32") \
  X(i32, 0, W_WW, "and.b32") \
  X(i32, 0, W_WW, "or.b32") \
  X(i32, 0, W_WW, "xor.b32") \
  X(i32, 0, W_W, "not.b32") \
  X(i32, 0, MAJORITY, "lop3.b32") \
  X(i32, 0, SHIFT_W, "shl.b32") \
  EACH_SIGN(X, i32, SHIFT_W, "shr", "32") \
  X(i32, 0, W_WWW, "shf.l.wrap.b32") \
  X(i32, 0, W_WWW, "shf.r.wrap.b32") \
  X(i32, 0, W_WWW, "prmt.b32") \
  X(i32, 0, W_W, "popc.b32") \
  X(i32, 0, W_W, "clz.b32") \
  X(i32, 0, W_W, "brev.b32") \
  X(i32, 0, W_W, "bfind.u32") \
  EACH_SIGN(X, i32, SELECT_W, "setp.lt", "32") \
  X(i32, 0, SELECT_W, "setp.ge.s32") \
  X(i32, 0, SELECT_W, "setp.ne.s32") \
  EACH_ROUNDING(X, i32, W_W, "cvt", ".f32.s32") \
  X(i32, 0, W_W, "cvt.rn.f32.u32") \
  X(i32, 0, H_W, "cvt.rn.f16.s32") \
  X(i32, 0, L_W, "cvt.rn.f64.s32")

#define PTX_I64(X) \
  X(i64, 0, L_LL, "add.s64") \
  X(i64, 0, L_LL, "sub.s64") \
  X(i64, 0, L_LLL, "mad.lo.s64") \
  EACH_SIGN(X, i64, L_LL, "mul.hi", "64") \
  EACH_SIGN(X, i64, L_LL, "div", "64") \
  EACH_SIGN(X, i64, L_LL, "rem", "64") \
  X(i64, 0, L_LL, "min.s64") \
  X(i64, 0, L_LL, "max.u64") \
  X(i64, 0, L_L, "abs.s64") \
  X(i64, 0, SHIFT_L, "shl.b64") \
  EACH_SIGN(X, i64, SHIFT_L, "shr", "64") \
  X(i64, 0, W_L, "popc.b64") \
  X(i64, 0, W_L, "clz.b64") \
  X(i64, 0, L_L, "brev.b64") \
  EACH_SIGN(X, i64, SELECT_L, "setp.lt", "64") \
  EACH_SIGN(X, i64, W_L, "cvt.rn.f32", "64") \
  EACH_ROUNDING(X, i64, L_L, "cvt", ".f64.s64")

#define PTX_WARP(X) \
  X(warp, 0, SHUFFLE, "shfl.sync.idx.b32") \
  X(warp, 0, SHUFFLE, "shfl.sync.bfly.b32") \
  X(warp, 0, SHUFFLE, "shfl.sync.down.b32") \
  X(warp, 0, SHUFFLE_UP, "shfl.sync.up.b32") \
  X(warp, 0, BALLOT, "vote.sync.ballot.b32") \
  X(warp, 0, VOTE, "vote.sync.all.pred") \
  X(warp, 70, MATCH, "match.any.sync.b32") \
  X(warp, 80, REDUCE, "redux.sync.add.u32") \
  X(warp, 80, REDUCE, "redux.sync.min.s32") \
  X(warp, 80, REDUCE, "redux.sync.max.u32") \
  X(warp, 80, REDUCE, "redux.sync.xor.b32")

#define PTX_MEMORY(X, space, SPACE) \
  X(memory, 0, LOAD_##SPACE, "ld." space ".u8") \
  X(memory, 0, LOAD_##SPACE, "ld." space ".s8") \
  X(memory, 0, LOAD_##SPACE, "ld." space ".u16") \
  X(memory, 0, LOAD_##SPACE, "ld." space ".s16") \
  X(memory, 0, LOAD_##SPACE, "ld." space ".u32") \
  X(memory, 0, STORE_##SPACE, "st." space ".u8") \
  X(memory, 0, STORE_##SPACE, "st." space ".u16") \
  X(memory, 0, STORE_##SPACE, "st." space ".u32") \
  X(memory, 0, ATOMIC_##SPACE, "atom." space ".add.u32") \
  X(memory, 0, ATOMIC_##SPACE, "atom." space ".min.s32") \
  X(memory, 0, ATOMIC_##SPACE, "atom." space ".max.u32") \
  X(memory, 0, ATOMIC_##SPACE, "atom." space ".or.b32") \
  X(memory, 0, ATOMIC_##SPACE, "atom." space ".exch.b32") \
  X(float_atomics, 0, ATOMIC_##SPACE, "atom." space ".add.f32")

#define PTX_STAGING(X) \
  X(staging, 75, LOAD_ROWS, "ldmatrix.sync.aligned.m8n8.x4.shared.b16") \
  X(staging, 75, LOAD_ROWS, "ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16") \
  X(staging, 90, STORE_ROWS, "stmatrix.sync.aligned.m8n8.x4.shared.b16") \
  X(staging, 90, STORE_ROWS, "stmatrix.sync.aligned.m8n8.x4.trans.shared.b16") \
  X(staging, 75, W_W, "movmatrix.sync.aligned.m8n8.trans.b16") \
  X(staging, 80, COPY_ROW, "cp.async.ca.shared.global") \
  X(staging, 80, COPY_ROW, "cp.async.cg.shared.global") \
  X(staging, 0, SPILL_ROW, "ld.local.b64")

#define MMA(shape, types) "mma.sync.aligned." shape ".row.col." types
#define PTX_TENSOR(X) \
  X(tensor_f16, 75, SHORT_TILES, MMA("m16n8k8", "f32.f16.f16.f32")) \
  X(tensor_f16, 80, TILES, MMA("m16n8k16", "f32.f16.f16.f32")) \
  X(tensor_f16, 80, TILES_OF_HALVES, MMA("m16n8k16", "f16.f16.f16.f16")) \
  X(tensor_bf16, 80, SHORT_TILES, MMA("m16n8k8", "f32.bf16.bf16.f32")) \
  X(tensor_bf16, 80, TILES, MMA("m16n8k16", "f32.bf16.bf16.f32")) \
  X(tensor_tf32, 80, SHORT_TILES, MMA("m16n8k4", "f32.tf32.tf32.f32")) \
  X(tensor_tf32, 80, TILES, MMA("m16n8k8", "f32.tf32.tf32.f32")) \
  X(tensor_f8, 89, TILES, MMA("m16n8k32", "f32.e4m3.e4m3.f32")) \
  X(tensor_f8, 89, TILES, MMA("m16n8k32", "f32.e5m2.e5m2.f32")) \
  X(tensor_i8, 80, SHORT_TILES, MMA("m16n8k16", "s32.s8.s8.s32")) \
  X(tensor_i8, 80, TILES, MMA("m16n8k32", "s32.s8.s8.s32")) \
  X(tensor_i8, 80, TILES, MMA("m16n8k32", "s32.u8.u8.s32")) \
  X(tensor_f64, 80, TILES_OF_DOUBLES, MMA("m8n8k4", "f64.f64.f64.f64"))

#define PTX_INSTRUCTIONS(X) \
  PTX_F32(X) PTX_CONVERSIONS(X) PTX_SPECIAL(X) PTX_F64(X) PTX_HALVES(X) PTX_I32(X) PTX_I64(X) \
  PTX_TENSOR(X) PTX_WARP(X) PTX_MEMORY(X, "global", GLOBAL_CELL) PTX_MEMORY(X, "shared", LOCAL_CELL) \
  PTX_STAGING(X) \
  X(memory, 0, LOAD_GLOBAL_CELL, "ld.u32") \
  X(memory, 0, STORE_GLOBAL_CELL, "st.u32") \
  X(memory, 0, WIDE_ATOMIC, "atom.global.add.u64") \
  X(float_atomics, 0, REDUCTION, "red.global.add.f32") \
  X(float_atomics, 60, ATOMIC_GLOBAL_CELL, "atom.global.add.noftz.f16x2") \
  X(float_atomics, 90, ATOMIC_GLOBAL_CELL, "atom.global.add.noftz.bf16x2") \
  X(f64, 60, WIDE_ATOMIC, "atom.global.add.f64")
// clang-format on
