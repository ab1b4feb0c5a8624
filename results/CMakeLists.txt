twinbench_library(results SOURCES statistics.cpp)
