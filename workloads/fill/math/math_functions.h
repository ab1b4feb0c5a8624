// The functions that fill/math tests, and which of them each element holds. It is read as C++,
// CUDA and OpenCL C, after MATH_FUNCTION is defined to start a function of the type Real.

enum {
  kAdd,
  kMultiply,
  kFma,
  kDivide,
  kSqrt,
  kRsqrt,
  kErf,
  kHypot,
  kExp,
  kLog,
  kPow,
  kSin,
  kCos,
  kTan,
  kAtan2,
  kTanh,
  kFunctions,

  kPoints = 8192,  // sets of operands for each function
  kSamples = kFunctions * kPoints,
  kLapShift = 2531,
};

// Each function fills kPoints elements in turn. Its points are rotated by the pass's nonce and the
// lap, so that neither an earlier pass's results nor those of another address fit.
#define MATH_SAMPLE(element, nonce)           \
  ((element) % kSamples / kPoints * kPoints + \
   ((element) + (element) / kSamples * kLapShift + (nonce)) % kPoints)

// One operation each, so that a compiler has nothing to contract.
MATH_FUNCTION Real evaluate(unsigned function, Real x, Real y, Real z) {
  switch (function) {
    case kAdd:
      return x + y;
    case kMultiply:
      return x * y;
    case kFma:
      return fma(x, y, z);
    case kDivide:
      return x / y;
    case kSqrt:
      return sqrt(x);
    case kRsqrt:
      return rsqrt(x);
    case kErf:
      return erf(x);
    case kHypot:
      return hypot(x, y);
    case kExp:
      return exp(x);
    case kLog:
      return log(x);
    case kPow:
      return pow(x, y);
    case kSin:
      return sin(x);
    case kCos:
      return cos(x);
    case kTan:
      return tan(x);
    case kAtan2:
      return atan2(x, y);
    default:
      return tanh(x);
  }
}
