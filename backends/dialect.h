#pragma once

// The one dialect of shared device code: C that reads as CUDA and as OpenCL C 1.1, with these words
// where the two differ. Every kernels.cu and kernels.cl starts by including it. Host code includes
// it too, for headers that hold what it shares with its kernels.
//
//   DEVICE           starts a function that is always inlined
//   DEVICE_APART     starts one that never is, so that a rare path takes no registers from a loop
//   HOST_AND_DEVICE  starts one that the host may call too
//   GLOBAL, LOCAL    where a pointer points: device memory, or the group's own
//   VECTOR_WIDTH     32-bit lanes that one work-item should fill: 1 on a card, up to 16 on a CPU
//   VECTOR(float)    that many of a type; WordVector is that many u32
//   HAS_F64, HAS_F16 whether there are doubles, and halves
//   PTX_LEVEL        on NVIDIA's cards, the architecture whose PTX may be written inline; else 0
//   SM_90A(text)     PTX that only Hopper has, in the program of a folder named `hopper`
//   MATRIX_LANES     in OpenCL, the lanes that share a matrix unit of AMD's or Intel's; else 0
//
// A program may define MOST_REGISTERS, the registers of a work-item on NVIDIA's cards. The OpenCL
// backend passes it to the compiler, and kernels.cu must put it into its launch bounds.
//
// Oclgrind cannot run all that compilers make of plain C. If it crashes, look for an inlined
// function that returns a struct, or a `%` beside a `/` of the same operands.

#if defined(__CUDACC__)

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef int i32;
typedef long long i64;

#define DEVICE __device__ __forceinline__
#define DEVICE_APART __device__ __noinline__
#define HOST_AND_DEVICE DEVICE
#define GLOBAL
#define LOCAL
#define VECTOR_WIDTH 1
#define HAS_F64 1
#define HAS_F16 (PTX_LEVEL >= 53)
#if __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 4 && __CUDA_ARCH__ > 860
#define PTX_LEVEL 86
#elif !defined(__CUDA_ARCH__)
#define PTX_LEVEL 90  // the host's pass only parses device code
#else
#define PTX_LEVEL (__CUDA_ARCH__ / 10)
#endif

#define SM_90A(text) text
#define local_address(pointer) ((u32)__cvta_generic_to_shared((const void*)(pointer)))

#define item_id() threadIdx.x
#define group_id() blockIdx.x
#define group_size() blockDim.x
#define group_count() gridDim.x
#define local_barrier() __syncthreads()
#define global_barrier() __syncthreads()

#define add_atomically atomicAdd
#define or_atomically atomicOr
#define xor_atomically atomicXor
#define raise_atomically atomicMax
#define set_atomically atomicExch
#define high_word_of_product __umulhi
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define as_double(bits) __longlong_as_double((i64)(bits))
#define as_ulong(value) ((u64)__double_as_longlong(value))
#define count_bits(word) ((u32)__popc(word))
#define leading_zeros(word) ((u32)__clz(word))
#define trailing_zeros64(word) ((u32)__popcll(~(word) & ((word)-1)))
#define high_product __umul64hi
#define rough_divide __fdividef
#define rough_power __powf

#elif defined(__OPENCL_VERSION__)

typedef uchar u8;
typedef ushort u16;
typedef uint u32;
typedef ulong u64;
typedef int i32;
typedef long i64;

#if HAS_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#if HAS_F16 && PTX_LEVEL == 0
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif

#define GLOBAL __global
#define LOCAL __local
#define DEVICE_APART __attribute__((noinline))
#define HOST_AND_DEVICE DEVICE

// OpenCL cannot ask for sm_90a, so the backend takes these marks off the compiled PTX.
#define SM_90A(text) "/*sm_90a\n" text "\nsm_90a*/"
#define local_address(pointer) ((u32)(u64)(pointer))

#define item_id() ((u32)get_local_id(0))
#define group_id() ((u32)get_group_id(0))
#define group_size() ((u32)get_local_size(0))
#define group_count() ((u32)get_num_groups(0))
// Each waits for the whole group, whose writes to that memory are then visible to all of it.
#define local_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#define global_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#define add_atomically atomic_add
#define or_atomically atomic_or
#define xor_atomically atomic_xor
#define raise_atomically atomic_max
#define set_atomically atomic_xchg
#define high_word_of_product mul_hi
#define leading_zeros clz
#define high_product mul_hi
#define rough_divide native_divide
#define rough_power(base, exponent) native_exp2(native_log2(base) * (exponent))

#if __OPENCL_C_VERSION__ >= 120
// Functions that are not static are also compiled on their own, which takes time.
#define DEVICE static __attribute__((always_inline))
#define count_bits(word) popcount((u32)(word))
// 64 for 0. Counting ones is quicker on cards than counting zeros.
#define trailing_zeros64(word) ((u32)popcount(~(word) & ((word)-1)))
#else
#define DEVICE __attribute__((always_inline))
#define trailing_zeros64(word) (64 - (u32)clz(~(word) & ((word)-1)))
DEVICE u32 count_bits(u32 bits) {
  bits -= bits >> 1 & 0x55555555u;
  bits = (bits & 0x33333333u) + (bits >> 2 & 0x33333333u);
  return ((bits + (bits >> 4)) & 0x0F0F0F0Fu) * 0x01010101u >> 24;
}
#endif

#else  // the host

#include <cstdint>

namespace twinbench {
using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i32 = std::int32_t;
using i64 = std::int64_t;
}  // namespace twinbench

#define HOST_AND_DEVICE inline

#endif

#if defined(__CUDACC__) || defined(__OPENCL_VERSION__)
// The multiprocessor that runs this group; all ones where the device cannot tell.
DEVICE u32 multiprocessor_id() {
  u32 id = 0xFFFFFFFFu;
#if PTX_LEVEL > 0
  asm volatile("mov.u32 %0, %%smid;" : "=r"(id));
#elif defined(__AMDGCN__)
#define HARDWARE_FIELD(reg, first, bits) \
  __builtin_amdgcn_s_getreg(((bits)-1) << 11 | (first) << 6 | (reg))
#if defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__)
  // The engine, the array and the WGP, which is what ROCm counts as a compute unit.
  id = HARDWARE_FIELD(23, 18, 3) << 5 | HARDWARE_FIELD(23, 16, 1) << 4 | HARDWARE_FIELD(23, 10, 4);
#elif defined(__gfx942__) || defined(__gfx950__)
  // The die, and as below.
  id = HARDWARE_FIELD(20, 0, 4) << 8 | HARDWARE_FIELD(4, 8, 7);
#elif defined(__gfx908__) || defined(__gfx90a__)
  // The engine, the array and the compute unit.
  id = HARDWARE_FIELD(4, 8, 8);
#endif
#endif
  return id;
}
#endif

#if VECTOR_WIDTH > 1
#define JOIN(type, width) type##width
#define VECTOR_OF(type, width) JOIN(type, width)
#define VECTOR(type) VECTOR_OF(type, VECTOR_WIDTH)
#define WordVector VECTOR(uint)
#else
#define VECTOR(type) type
#define WordVector u32
#endif

// A work-item's place in the whole launch.
#define global_id() ((u64)group_id() * group_size() + item_id())
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define UNROLL _Pragma("unroll")
// For long bodies, which a processor runs as quickly in a loop and compiles far more quickly.
#if VECTOR_WIDTH > 1
#define UNROLL_ON_CARDS _Pragma("unroll 1")
#else
#define UNROLL_ON_CARDS UNROLL
#endif
