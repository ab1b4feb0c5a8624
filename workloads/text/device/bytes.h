#pragma once

// Arithmetic on the bytes and bits of a word.

// `sum`, plus each byte of `word` times the same byte of `weights`. NVIDIA's cards do it in one
// instruction, and not in the pipe for logic and shifts, which parsing keeps busy.
DEVICE u32 dot_bytes(u32 word, u32 weights, u32 sum) {
#if PTX_LEVEL >= 61
  asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(word), "r"(weights));
#else
  UNROLL
  for (u32 shift = 0; shift < 32; shift += 8) {
    sum += (word >> shift & 0xFF) * (weights >> shift & 0xFF);
  }
#endif
  return sum;
}

// Eight digits, one to a byte and the first lowest.
DEVICE u32 value_of_eight(u32 low, u32 high) {
#if PTX_LEVEL >= 61
  u32 value = dot_bytes(low, 0x00010A64U, 0);
  value = dot_bytes(low, 0x64000000U, value * 1000);
  value = dot_bytes(high, 0x0000010AU, value);
  return dot_bytes(high, 0x010A0000U, value * 100);
#else  // each multiplication joins neighbours
  const u32 low_pairs = (low * 2561 >> 8) & 0x00FF00FF;
  const u32 high_pairs = (high * 2561 >> 8) & 0x00FF00FF;
  return (low_pairs * 6553601 >> 16) * 10000 + (high_pairs * 6553601 >> 16);
#endif
}

// The 32 bits of the pair from bit `shift` % 32 on.
DEVICE u32 word_across(u32 low, u32 high, u32 shift) {
#if PTX_LEVEL >= 35
  asm("shf.r.wrap.b32 %0, %0, %1, %2;" : "+r"(low) : "r"(high), "r"(shift));
  return low;
#else
  return (u32)(((u64)high << 32 | low) >> shift % 32);
#endif
}

// Each of the four lowest hexadecimal digits of `places` picks a byte of the pair. One from 8 on
// gives 0, or else 0xFF if the byte at its place % 8 is no ASCII.
DEVICE u32 pick_bytes(u32 low, u32 high, u32 places) {
  u32 picked = 0;
#if PTX_LEVEL > 0
  asm("prmt.b32 %0, %1, %2, %3;" : "=r"(picked) : "r"(low), "r"(high), "r"(places));
#else
  UNROLL
  for (u32 at = 0; at < 4; ++at, places >>= 4) {
    const u32 byte = ((places & 4) != 0 ? high : low) >> places % 4 * 8 & 0xFF;
    picked |= ((places & 8) != 0 ? byte / 0x80 * 0xFF : byte) << 8 * at;
  }
#endif
  return picked;
}

// All ones for 0.
DEVICE u32 highest_bit(u32 word) {
#if PTX_LEVEL > 0
  asm("bfind.u32 %0, %0;" : "+r"(word));
  return word;
#else
  return 31 - leading_zeros(word);
#endif
}
