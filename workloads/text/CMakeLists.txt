twinbench_library(text
  SOURCES answer.cpp columns.cpp dataset.cpp describe.cpp feeder.cpp file_survey.cpp folder_list.cpp
          jobs.cpp notes.cpp read_ahead.cpp remarks.cpp scanner.cpp schedule.cpp selection.cpp
          tree.cpp workload.cpp
  HOT decimal.cpp generator.cpp host_parser.cpp unit.cpp
  CUDA kernels_cuda.cu
  OPENCL kernels_opencl.cpp
  EMBED text.cl text_fields.h text_prelude.cl text_records.h text_sums.h text_task.h
  USES twinbench_common twinbench_delimited)
