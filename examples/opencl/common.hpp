// What every OpenCL example starts with. Each function ends the program if a call fails.
#pragma once

#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) check(call, #call)

inline void check(cl_int status, const char* what) {
  if (status == CL_SUCCESS) return;
  fprintf(stderr, "%s: error %d\n", what, status);
  exit(1);
}

inline bool has_flag(int argc, char** argv, const char* flag) {
  for (int i = 1; i < argc; ++i) {
    if (strcmp(argv[i], flag) == 0) return true;
  }
  return false;
}

// Up to `room` GPUs of one platform, or else devices of any type. Returns how many.
inline cl_uint find_devices(cl_device_id* devices, cl_uint room) {
  cl_platform_id platforms[16];
  cl_uint platform_count = 0;
  CHECK(clGetPlatformIDs(16, platforms, &platform_count));
  const cl_device_type types[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
  for (const cl_device_type type : types) {
    for (cl_uint i = 0; i < platform_count && i < 16; ++i) {
      cl_uint count = 0;
      const cl_int status = clGetDeviceIDs(platforms[i], type, room, devices, &count);
      if (status == CL_SUCCESS && count > 0) return count < room ? count : room;
    }
  }
  fprintf(stderr, "there is no OpenCL device\n");
  exit(1);
}

inline cl_command_queue make_queue(cl_context context, cl_device_id device,
                                   cl_command_queue_properties properties = 0) {
  cl_int status = CL_SUCCESS;
  cl_command_queue queue = clCreateCommandQueue(context, device, properties, &status);
  check(status, "clCreateCommandQueue");
  return queue;
}

struct Gpu {
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
};

inline Gpu open_gpu() {
  Gpu gpu{};
  find_devices(&gpu.device, 1);
  cl_int status = CL_SUCCESS;
  gpu.context = clCreateContext(nullptr, 1, &gpu.device, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  gpu.queue = make_queue(gpu.context, gpu.device);
  return gpu;
}

inline cl_program build(cl_context context, const char* source, const char* options = "") {
  cl_int status = CL_SUCCESS;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  check(status, "clCreateProgramWithSource");
  CHECK(clBuildProgram(program, 0, nullptr, options, nullptr, nullptr));
  return program;
}

inline cl_kernel make_kernel(cl_program program, const char* name) {
  cl_int status = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &status);
  check(status, "clCreateKernel");
  return kernel;
}

// It holds a copy of `initial`, or else whatever the memory held before.
inline cl_mem make_buffer(cl_context context, size_t bytes, void* initial = nullptr) {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (initial == nullptr ? 0 : CL_MEM_COPY_HOST_PTR);
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(context, flags, bytes, initial, &status);
  check(status, "clCreateBuffer");
  return buffer;
}

template <typename... Values>
void set_arguments(cl_kernel kernel, Values... values) {
  cl_uint index = 0;
  (CHECK(clSetKernelArg(kernel, index++, sizeof(Values), static_cast<const void*>(&values))), ...);
}

// A group of 0 leaves the size to the driver.
inline cl_int launch(cl_command_queue queue, cl_kernel kernel, size_t items, size_t group = 0) {
  return clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, group == 0 ? nullptr : &group, 0,
                                nullptr, nullptr);
}

inline void read_buffer(cl_command_queue queue, cl_mem buffer, size_t bytes, void* to) {
  CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, to, 0, nullptr, nullptr));
}
