// What the code shared with CUDA needs, in OpenCL C.

typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;

#define GLOBAL __global
#define LOCAL __local
#define SHARED_FUNCTION __attribute__((always_inline))
#define DEVICE_FUNCTION __attribute__((always_inline))

// 64 for 0. Counting ones is quicker on cards, and OpenCL C 1.1 cannot.
#if __OPENCL_C_VERSION__ >= 120
#define trailing_zeros(word) ((u32)popcount(~(word) & ((word)-1)))
#else
#define trailing_zeros(word) (64 - (u32)clz(~(word) & ((word)-1)))
#endif
#define high_product mul_hi
#define add_atomically atomic_add
#define wait_for_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
