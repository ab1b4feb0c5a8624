twinbench_workload(matrix SOURCES multiplier.cpp KERNELS hopper staged staged/floats)
