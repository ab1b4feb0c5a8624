twinbench_library(test_support SOURCES device_test.cpp USES twinbench_common GTest::gtest)
