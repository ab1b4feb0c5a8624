twinbench_library(fill
  SOURCES fill.cpp fill_case.cpp shape.cpp math/math_case.cpp math/math_job.cpp
  HOT patterns.cpp math/samples.cpp
  CUDA fill_cuda.cu math/math_cuda.cu
  OPENCL fill_opencl.cpp math/math_opencl.cpp
  EMBED fill.cl math/math.cl math/math_dialect.cl math/math_functions.h
  USES twinbench_common)
