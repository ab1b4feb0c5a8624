twinbench_tests(fill
  SOURCES checks_test.cpp fill_test.cpp
  USES twinbench_fill twinbench_test_support)
