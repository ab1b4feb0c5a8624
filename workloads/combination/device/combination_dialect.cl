// OpenCL's spelling of what this folder's headers use.

typedef ushort u16;
typedef uint u32;
typedef ulong u64;

#define DEVICE inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local

#define item_id() ((u32)get_local_id(0))
#define group_id() ((u32)get_group_id(0))
#define group_size() ((u32)get_local_size(0))
#define group_count() ((u32)get_num_groups(0))
#define group_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define set_bits_atomically(word, bits) atomic_or(word, bits)
#define rough_divide(a, b) native_divide(a, b)
#define rough_power(base, exponent) native_exp2(native_log2(base) * (exponent))
