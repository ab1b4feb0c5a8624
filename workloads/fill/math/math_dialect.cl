// The host defines REAL_BYTES as 4 or 8.

#if REAL_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double Real;
#else
typedef float Real;
#endif

#define MATH_FUNCTION
