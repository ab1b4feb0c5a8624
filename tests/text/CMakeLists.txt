twinbench_tests(text
  SOURCES table_test.cpp
  USES twinbench_delimited)
