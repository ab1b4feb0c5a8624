// The bug: `angles` takes the acos of a dot product of unit vectors. Their length is 1 only to five
// places, so for parallel ones the product is 1.00001, and its acos is NaN.
// The fix: clamp the product to [-1, 1].

#include <cmath>

#include "common.hpp"

constexpr int kCount = 360;

__global__ void angles(const float2* normals, float2 light, float* radians, bool fixed) {
  const int i = threadIdx.x;
  float cosine = normals[i].x * light.x + normals[i].y * light.y;
  if (fixed) cosine = fminf(fmaxf(cosine, -1.0F), 1.0F);
  radians[i] = acosf(cosine);
}

// As a mesh file would hold it.
float to_five_places(double value) {
  return round(value * 1e5) / 1e5;
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");

  float2 normals[kCount];
  for (int i = 0; i < kCount; ++i) {
    normals[i] = {to_five_places(cos(i * M_PI / 180)), to_five_places(sin(i * M_PI / 180))};
  }
  const float2 light = normals[45];
  float radians[kCount];
  const float2* device_normals = make_buffer(kCount, normals);
  float* device_radians = make_buffer<float>(kCount);

  angles<<<1, kCount>>>(device_normals, light, device_radians, fixed);
  CHECK(cudaGetLastError());

  CHECK(cudaMemcpy(radians, device_radians, sizeof radians, cudaMemcpyDeviceToHost));
  double sum = 0;
  for (const float angle : radians) sum += angle;
  printf("the mean angle is %g\n", sum / kCount);
}
