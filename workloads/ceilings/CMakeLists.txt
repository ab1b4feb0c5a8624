twinbench_library(ceilings
  SOURCES ceilings.cpp copy_rates.cpp fill_rate.cpp integer_rate.cpp timing.cpp
  HOT probe_reference.cpp
  CUDA probe.cu
  OPENCL probe_opencl.cpp
  EMBED ceiling_probes.cl integer_chains.h
  USES twinbench_common)
