twinbench_tests(results
  SOURCES json_test.cpp sample_runs.cpp text_test.cpp
  USES twinbench_results)
