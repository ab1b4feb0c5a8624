# The headers are the interface. What the standard library cannot do is in a folder for each system.
string(TOLOWER "${CMAKE_SYSTEM_NAME}" system)
if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${system}")
  message(FATAL_ERROR "platform/ has no implementation for ${CMAKE_SYSTEM_NAME}")
endif()
# It defines platform_watcher(TARGET BACKEND) and platform_program(TARGET), which finish those, and sets:
#   own_sources        its further sources for twinbench
#   guest_sources      and for both watchers
#   PLATFORM_LIBRARIES what all of them link
include(${system}/System.cmake)

foreach(name charsets command display files guest input_files lifetimes process shell_word system)
  list(APPEND own_sources ${system}/${name}.cpp)
endforeach()
twinbench_library(platform
  SOURCES awake_stopwatch.cpp charsets.cpp files.cpp guest.cpp host_memory.cpp input_files.cpp parallel.cpp
          process.cpp python_libraries.cpp quantities.cpp ${own_sources}
  HOT digest.cpp
  USES twinbench_unicode ${PLATFORM_LIBRARIES})

list(APPEND guest_sources call_stack.cpp digest.cpp guest.cpp python_libraries.cpp tripwires.cpp
     ${system}/guest.cpp ${system}/native_stack.cpp ${system}/traps.cpp)
list(TRANSFORM guest_sources PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
set(PLATFORM_GUEST_SOURCES ${guest_sources} PARENT_SCOPE)
set(PLATFORM_LIBRARIES ${PLATFORM_LIBRARIES} PARENT_SCOPE)
