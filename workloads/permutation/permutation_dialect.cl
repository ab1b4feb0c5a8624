// The words that the shared kernel sources use, in OpenCL C. The host defines LANES as 1 or 8.

typedef uint u32;
typedef ulong u64;

// Functions that are not static are also compiled on their own, which takes time.
#if __OPENCL_C_VERSION__ >= 120
#define DEVICE static __attribute__((always_inline))
#else
#define DEVICE __attribute__((always_inline))
#endif
#define GLOBAL __global
#define LOCAL __local
#define LOCAL_ID ((u32)get_local_id(0))
#define GROUP_ID ((u32)get_group_id(0))
#define GROUP_SIZE ((u32)get_local_size(0))
#define BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#define LEADING_ZEROS clz
#define UNROLL _Pragma("unroll")

#if LANES == 8
typedef uint8 Lanes;
#define UNROLL_HEADS _Pragma("unroll 1")
#define LOAD_LANES vload8
#define FOLD_LANES(name, with)                   \
  DEVICE u32 name(uint8 eight) {                 \
    const uint4 four = with(eight.lo, eight.hi); \
    const uint2 two = with(four.lo, four.hi);    \
    return with(two.x, two.y);                   \
  }
#define PLUS(a, b) ((a) + (b))
FOLD_LANES(SUM_OF_LANES, PLUS)
FOLD_LANES(LEAST_OF_LANES, min)
FOLD_LANES(MOST_OF_LANES, max)
#else
typedef uint Lanes;
#define UNROLL_HEADS _Pragma("unroll 4")
#define LOAD_LANES(index, values) (values)[index]
#define SUM_OF_LANES
#define LEAST_OF_LANES
#define MOST_OF_LANES
#endif
