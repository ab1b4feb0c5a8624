// What every CUDA example starts with. Each function ends the program if a call fails.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define CHECK(call) check(call, #call)

inline void check(cudaError_t status, const char* what) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "%s: %s\n", what, cudaGetErrorString(status));
  exit(1);
}

inline bool has_flag(int argc, char** argv, const char* flag) {
  for (int i = 1; i < argc; ++i) {
    if (strcmp(argv[i], flag) == 0) return true;
  }
  return false;
}

// It holds a copy of `initial`, or else whatever the memory held before.
template <typename T>
T* make_buffer(size_t count, const T* initial = nullptr) {
  T* buffer = nullptr;
  CHECK(cudaMalloc(&buffer, count * sizeof(T)));
  if (initial != nullptr) {
    CHECK(cudaMemcpy(buffer, initial, count * sizeof(T), cudaMemcpyHostToDevice));
  }
  return buffer;
}
