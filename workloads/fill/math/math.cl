__kernel void fill_math(__global uchar* out, __global const Real* operands, uint begin, uint end,
                        uint nonce) {
  const uint element = begin + get_global_id(0);
  if (element >= end) return;
  const uint sample = MATH_SAMPLE(element, nonce);
  PAYLOAD(Real, out)
  [element] = evaluate(sample / kPoints, operands[sample], operands[kSamples + sample],
                       operands[2 * kSamples + sample]);
}
