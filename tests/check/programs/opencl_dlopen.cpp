// A correct program that is not linked to the OpenCL loader, and opens it as it runs.

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include "tests/check/programs/modes.hpp"

#define LOADED(function) reinterpret_cast<decltype(&(function))>(dlsym(loader, #function))

int main() {
  void* loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
  REQUIRE(loader != nullptr);
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  REQUIRE(LOADED(clGetPlatformIDs)(1, &platform, nullptr) == CL_SUCCESS);
  REQUIRE(LOADED(clGetDeviceIDs)(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr) == CL_SUCCESS);
  cl_context context = LOADED(clCreateContext)(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = LOADED(clCreateCommandQueue)(context, device, 0, nullptr);

  const char* source =
      "kernel void count(global int* to) { to[get_global_id(0)] = get_global_id(0); }";
  cl_program program = LOADED(clCreateProgramWithSource)(context, 1, &source, nullptr, nullptr);
  REQUIRE(LOADED(clBuildProgram)(program, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
  cl_kernel kernel = LOADED(clCreateKernel)(program, "count", nullptr);
  cl_mem buffer = LOADED(clCreateBuffer)(context, CL_MEM_READ_WRITE, kBytes, nullptr, nullptr);

  const size_t items = kCount;
  int values[kCount];
  REQUIRE(LOADED(clSetKernelArg)(kernel, 0, sizeof(cl_mem), static_cast<void*>(&buffer)) ==
          CL_SUCCESS);
  REQUIRE(LOADED(clEnqueueNDRangeKernel)(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr,
                                         nullptr) == CL_SUCCESS);
  REQUIRE(LOADED(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, 0, kBytes, values, 0, nullptr,
                                      nullptr) == CL_SUCCESS);
  REQUIRE(counts_from(0, values));
  printf("1 launches\n");
}
