add_subdirectory(programs)

twinbench_tests(check SOURCES inquiry_test.cpp logs_test.cpp USES twinbench_lab)
twinbench_fuzzer(check_record SOURCES fuzz_record.cpp USES twinbench_inquiry)
