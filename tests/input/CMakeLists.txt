# The readers whose tests need a workload's answer are tested with that workload.
twinbench_tests(input
  SOURCES encoding_test.cpp even_lines_test.cpp short_numbers_test.cpp shortcuts_test.cpp token_table_test.cpp
  USES twinbench_input)

twinbench_fuzzer(folder_list SOURCES fuzz_folder_list.cpp USES twinbench_input)
twinbench_fuzzer(token_table SOURCES fuzz_token_table.cpp USES twinbench_input)
