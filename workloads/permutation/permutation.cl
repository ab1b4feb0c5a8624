__kernel void scan_kernel(struct ScanLaunch launch, __global const uint* all_distances,
                          __global const ulong* splits, __global uchar* partials,
                          __local struct Totals* shared) {
  __local uint distances[kMostCities * kMostCities];
  scan(launch, all_distances, splits, PAYLOAD(struct Totals, partials), distances, shared);
}

__kernel void gather_kernel(struct ScanLaunch launch, __global const uint* all_distances,
                            __global const ulong* splits, __global uchar* partials,
                            __global uchar* result, __local struct Totals* shared) {
  __local uint distances[kMostCities * kMostCities];
  gather(launch, all_distances, splits, PAYLOAD(struct Totals, partials),
         PAYLOAD(struct Totals, result), distances, shared);
}
