// What the code shared with CUDA needs, in OpenCL C.

typedef uint u32;
typedef int i32;
typedef ulong u64;
typedef long i64;

#define GLOBAL __global
#define LOCAL __local
#define SHARED_FUNCTION __attribute__((always_inline))
#define DEVICE_FUNCTION __attribute__((always_inline))

#define trailing_zeros(word) (64 - (u32)clz(~(word) & ((word)-1)))  // 64 for 0
#define high_product mul_hi
#define add_atomically atomic_add
#define wait_for_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
