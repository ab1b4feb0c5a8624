# Other ways to do the headline cases, which scripts/bench shows beside twinbench's own.
if(WITH_CUDA)
  add_executable(twinbench_peers EXCLUDE_FROM_ALL)
  twinbench_configure(twinbench_peers
    SOURCES main.cpp
    HOT peers.cpp
    CUDA kernels.cu
    USES twinbench_combination)
  set_target_properties(twinbench_peers PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endif()
