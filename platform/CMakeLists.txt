# The headers are the interface. What the standard library cannot do is in a folder for each system.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  message(FATAL_ERROR "platform/ has no implementation for ${CMAKE_SYSTEM_NAME}")
endif()

twinbench_library(platform
  SOURCES awake_stopwatch.cpp charsets.cpp input_files.cpp parallel.cpp python_libraries.cpp quantities.cpp
          linux/charsets.cpp linux/command.cpp linux/files.cpp linux/glob.cpp linux/lifetimes.cpp linux/guest.cpp
          linux/input_files.cpp linux/keeper.cpp linux/process.cpp linux/spawning.cpp
          linux/system.cpp
  HOT digest.cpp
  USES twinbench_unicode ${CMAKE_DL_LIBS})
