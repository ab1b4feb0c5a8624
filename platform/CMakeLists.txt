twinbench_library(platform
  SOURCES
    files.cpp
    parallel.cpp
    quantities.cpp
    system.cpp
  HOT digest.cpp
  USES ${CMAKE_DL_LIBS})
