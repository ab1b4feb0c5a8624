twinbench_library(fill
  SOURCES fill.cpp fill_case.cpp shape.cpp
  HOT patterns.cpp
  CUDA fill_cuda.cu
  OPENCL fill_opencl.cpp
  EMBED fill.cl
  USES twinbench_common)
