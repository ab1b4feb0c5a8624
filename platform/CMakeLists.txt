twinbench_library(platform
  SOURCES files.cpp parallel.cpp quantities.cpp
  HOT digest.cpp)
