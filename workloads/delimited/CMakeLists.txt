twinbench_library(delimited
  SOURCES choices.cpp decimal_mark.cpp dialect.cpp encoding.cpp heading.cpp number.cpp sample.cpp
          separator.cpp table.cpp
  HOT records.cpp
  USES twinbench_results)
