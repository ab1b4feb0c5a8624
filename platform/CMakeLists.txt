twinbench_library(platform
  SOURCES
    files.cpp
    parallel.cpp
    process.cpp
    quantities.cpp
    system.cpp
    terminal.cpp
  HOT digest.cpp
  USES ${CMAKE_DL_LIBS})
