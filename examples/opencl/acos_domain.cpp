// The bug: `angles` takes the acos of a dot product of unit vectors. Their length is 1 only to five
// places, so for parallel ones the product is 1.00001, and its acos is NaN.
// The fix: clamp the product to [-1, 1].

#include <cmath>

#include "common.hpp"

const char* const kSource = R"(
kernel void angles(global const float2* normals, float2 light, global float* radians) {
  size_t i = get_global_id(0);
  float cosine = dot(normals[i], light);
#ifdef FIXED
  cosine = clamp(cosine, -1.0f, 1.0f);
#endif
  radians[i] = acos(cosine);
})";

constexpr int kCount = 360;

// As a mesh file would hold it.
float to_five_places(double value) {
  return round(value * 1e5) / 1e5;
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  const Gpu gpu = open_gpu();
  cl_kernel angles = make_kernel(build(gpu.context, kSource, fixed ? "-DFIXED" : ""), "angles");

  cl_float2 normals[kCount];
  for (int i = 0; i < kCount; ++i) {
    normals[i] = {{to_five_places(cos(i * M_PI / 180)), to_five_places(sin(i * M_PI / 180))}};
  }
  const cl_float2 light = normals[45];
  float radians[kCount];
  cl_mem device_normals = make_buffer(gpu.context, sizeof normals, normals);
  cl_mem device_radians = make_buffer(gpu.context, sizeof radians);

  set_arguments(angles, device_normals, light, device_radians);
  CHECK(launch(gpu.queue, angles, kCount));

  read_buffer(gpu.queue, device_radians, sizeof radians, radians);
  double sum = 0;
  for (const float angle : radians) sum += angle;
  printf("the mean angle is %g\n", sum / kCount);
}
