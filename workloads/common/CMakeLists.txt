twinbench_library(common
  SOURCES audit.cpp array_output.cpp device_digest.cpp output_buffer.cpp
  HOT word_digest.cpp
  CUDA device_digest_cuda.cu
  OPENCL device_digest_opencl.cpp
  EMBED prelude.cl device_digest.cl
  USES twinbench_backends twinbench_results)
