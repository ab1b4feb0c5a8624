twinbench_library(platform
  SOURCES
    file_search.cpp
    files.cpp
    input_files.cpp
    output.cpp
    parallel.cpp
    process.cpp
    quantities.cpp
    system.cpp
    terminal.cpp
  HOT digest.cpp
  USES ${CMAKE_DL_LIBS})
