twinbench_library(ceilings
  SOURCES ceilings.cpp integer_rate.cpp stopwatch.cpp transfer_rates.cpp
  HOT probe_reference.cpp
  CUDA probe.cu
  OPENCL probe_opencl.cpp
  EMBED integer_chains.h integer_probe.cl
  USES twinbench_common)
