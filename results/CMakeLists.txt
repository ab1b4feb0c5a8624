twinbench_library(results
  SOURCES json_reader.cpp json_writer.cpp statistics.cpp text.cpp timestamp.cpp
  USES twinbench_platform)
