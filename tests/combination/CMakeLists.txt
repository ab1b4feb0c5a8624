twinbench_tests(combination
  SOURCES cover_test.cpp list_test.cpp subsets_test.cpp table_file_test.cpp
  USES twinbench_combination twinbench_test_support)

twinbench_fuzzer(cover_table SOURCES cover_table_fuzzer.cpp USES twinbench_combination)
