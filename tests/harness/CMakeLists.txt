twinbench_tests(harness
  SOURCES inventory_test.cpp measure_test.cpp platform_test.cpp sharing_test.cpp timing_test.cpp
  CUDA illegal_access_test.cpp illegal_access.cu
  USES twinbench_supervisor twinbench_worker twinbench_test_support)
