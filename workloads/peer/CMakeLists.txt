twinbench_workload(peer SOURCES all_reduce.cpp)
