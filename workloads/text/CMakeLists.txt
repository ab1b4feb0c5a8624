twinbench_library(text
  SOURCES job.cpp workload.cpp answer/answer.cpp answer/describe.cpp
          dataset/columns.cpp dataset/dataset.cpp dataset/file_survey.cpp dataset/footer.cpp
          processor/kernel.cpp
          scan/feeder.cpp scan/lookup.cpp scan/scanner.cpp scan/schedule.cpp
  HOT reference.cpp answer/decimal.cpp dataset/generator.cpp dataset/row_rule.cpp dataset/unit.cpp
  KERNELS . plain processor wide
  USES twinbench_audit twinbench_input)
