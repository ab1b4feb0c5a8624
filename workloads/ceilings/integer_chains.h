// The probe's arithmetic, as C for both CUDA and OpenCL, which each define CHAIN_FUNCTION and
// the type Lanes: a 32-bit word or a vector of them. Independent chains keep the pipes full, and
// each step can be undone, so that no error fades away. kChains and kStepsPerTurn are probe.hpp's.

CHAIN_FUNCTION void take_steps(Lanes* x, Lanes* y, unsigned factor) {
#pragma unroll
  for (int step = 0; step < kStepsPerTurn * kChains; ++step) {
    x[step % kChains] = x[step % kChains] * factor + y[step % kChains];
    y[step % kChains] ^= x[step % kChains];
  }
}

// With a factor of 1 a step is an addition and a logic instruction. With another odd one the
// addition becomes a multiply-add, which many cards issue to a second pipe.
CHAIN_FUNCTION Lanes run_chains(Lanes seed, unsigned factor, unsigned turns) {
  Lanes x[kChains];
  Lanes y[kChains];
  for (unsigned chain = 0; chain < kChains; ++chain) {
    x[chain] = seed + chain;
    y[chain] = x[chain] * 0x9E3779B9U;
  }
  if (factor == 1) {
    for (unsigned turn = 0; turn < turns; ++turn) take_steps(x, y, 1);
  } else {
    for (unsigned turn = 0; turn < turns; ++turn) take_steps(x, y, factor);
  }
  Lanes result = seed + turns;
  for (unsigned chain = 0; chain < kChains; ++chain) result = (result + x[chain]) * 3U + y[chain];
  return result;
}
