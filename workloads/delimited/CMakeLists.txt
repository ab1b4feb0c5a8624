twinbench_library(delimited
  SOURCES body.cpp choices.cpp decimal_mark.cpp dialect.cpp encoding.cpp heading.cpp
          heading_doubts.cpp number.cpp sample.cpp separator.cpp table.cpp
  HOT records.cpp
  USES twinbench_results)
