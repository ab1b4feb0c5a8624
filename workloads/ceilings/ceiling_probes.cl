__kernel void integer_probe(__global const Lanes* seeds, uint key, uint factor, uint turns,
                            __global uchar* results) {
  const uint item = get_global_id(0);
  PAYLOAD(Lanes, results)[item] = run_chains(seeds[item % kSeeds] + key, factor, turns);
}

__kernel void store_probe(__global uint4* to, ulong first, uint word) {
  to[first + get_global_id(0)] = (uint4)(word);
}
