twinbench_tests(permutation
  SOURCES reference_test.cpp scan_test.cpp tsplib_test.cpp
  HOT brute_force.cpp
  USES twinbench_permutation twinbench_test_support)

twinbench_fuzzer(tsplib SOURCES fuzz_tsplib.cpp USES twinbench_permutation)
