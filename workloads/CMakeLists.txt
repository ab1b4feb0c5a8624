# A workload is a folder with a library of the same name, and a line in registry.cpp.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
set(libraries)
foreach(folder IN LISTS folders)
  cmake_path(GET folder PARENT_PATH folder)
  cmake_path(GET folder FILENAME name)
  add_subdirectory(${name})
  list(APPEND libraries twinbench_${name})
endforeach()

twinbench_library(workloads SOURCES registry.cpp USES ${libraries})
