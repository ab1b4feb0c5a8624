__kernel void list_kernel(ListLaunch launch, __global const u64* restrict binomials,
                          __global uchar* restrict output, __local uint4* tile) {
  list_tile(launch, binomials, PAYLOAD(u16, output), (__local u16*)tile);
}

__kernel void bit_sets_kernel(CoverLaunch launch, __global const u64* restrict binomials,
                              __global const u32* restrict first_symbol,
                              __global const u16* restrict column_of,
                              __global const RowSet* restrict row_sets,
                              __global uchar* restrict results, __local u64* scratch) {
  cover_by_bit_sets(launch, binomials, first_symbol, column_of, row_sets,
                    PAYLOAD(GroupTally, results), (__local Tally*)scratch);
}

__kernel void marks_kernel(CoverLaunch launch, __global const u64* restrict binomials,
                           __global const u32* restrict first_symbol,
                           __global const u16* restrict cells, __global uchar* restrict results,
                           __local u64* scratch) {
  cover_by_marks(launch, binomials, first_symbol, cells, PAYLOAD(GroupTally, results),
                 (__local Tally*)scratch);
}
