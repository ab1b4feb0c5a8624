#pragma once

// IEEE's 128-bit numbers. `long double` has another size on each processor, and MinGW's functions
// of it are up to 130,000 ULP off.
namespace twinbench::platform {

#ifdef __x86_64__
__extension__ using Quad = __float128;
#else
using Quad = long double;
static_assert(__LDBL_MANT_DIG__ == 113);
#endif

// By their symbols, since the C library declares them only to some compilers.
#ifdef _WIN32
#define TWINBENCH_OF_QUADS(name) asm(#name "q")
#else
#define TWINBENCH_OF_QUADS(name) asm(#name "f128")
#endif

namespace quad {
Quad sqrt(Quad x) TWINBENCH_OF_QUADS(sqrt);
Quad erf(Quad x) TWINBENCH_OF_QUADS(erf);
Quad exp(Quad x) TWINBENCH_OF_QUADS(exp);
Quad log(Quad x) TWINBENCH_OF_QUADS(log);
Quad sin(Quad x) TWINBENCH_OF_QUADS(sin);
Quad cos(Quad x) TWINBENCH_OF_QUADS(cos);
Quad tan(Quad x) TWINBENCH_OF_QUADS(tan);
Quad tanh(Quad x) TWINBENCH_OF_QUADS(tanh);
Quad hypot(Quad x, Quad y) TWINBENCH_OF_QUADS(hypot);
Quad pow(Quad x, Quad y) TWINBENCH_OF_QUADS(pow);
Quad atan2(Quad y, Quad x) TWINBENCH_OF_QUADS(atan2);
int ilogb(Quad x) TWINBENCH_OF_QUADS(ilogb);
}  // namespace quad

}  // namespace twinbench::platform
