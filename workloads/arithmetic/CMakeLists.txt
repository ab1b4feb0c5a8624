twinbench_workload(arithmetic
  SOURCES generated/instructions.cpp generated/interpreter.cpp generated/job.cpp
          generated/shrinking.cpp
  HOT tensor_reference.cpp generated/move_reference.cpp generated/number_formats.cpp
      generated/real_reference.cpp generated/reference.cpp generated/tensor_reference.cpp
  KERNELS hopper generated generated/hopper generated/matrix_units)
