# The libraries that `check` loads into a user's program. They bring their own C++ library and show
# nothing of it, since the program may have another.

function(watcher_settings target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                                             COMPILE_OPTIONS "-O2;-fno-semantic-interposition;${warnings}" LINK_OPTIONS "")
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS}
                             $<TARGET_PROPERTY:fmt::fmt,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE FMT_HEADER_ONLY)
  target_link_libraries(${target} PRIVATE nlohmann_json::nlohmann_json Boost::headers)
endfunction()

add_library(twinbench_watch OBJECT
  buffer.cpp changes.cpp choosing.cpp guesses.cpp ledger.cpp lineage.cpp playing.cpp sharing.cpp store.cpp
  summary.cpp trace.cpp order/holds.cpp
  order/host_writes.cpp order/meeting.cpp order/turns.cpp ${PLATFORM_GUEST_SOURCES})
watcher_settings(twinbench_watch)
target_compile_options(twinbench_watch PRIVATE -O3)

function(twinbench_watcher backend)
  set(target twinbench_watch_${backend})
  add_library(${target} MODULE ${ARGN})
  watcher_settings(${target})
  target_link_libraries(${target} PRIVATE twinbench_watch Threads::Threads ${PLATFORM_LIBRARIES})
  target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc
                      "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  add_dependencies(twinbench ${target})
  platform_watcher(${target} ${backend})
endfunction()

if(WITH_OPENCL)
  twinbench_watcher(opencl opencl/devices.cpp opencl/events.cpp opencl/images.cpp opencl/kernels.cpp opencl/launches.cpp
                    opencl/maps.cpp opencl/memory.cpp opencl/queues.cpp opencl/shared_memory.cpp
                    opencl/source_text.cpp opencl/transfers.cpp opencl/waits.cpp
                    opencl/capturing.cpp opencl/local_memory.cpp opencl/player.cpp opencl/rig.cpp
                    opencl/workbench.cpp)
  target_link_libraries(twinbench_watch_opencl PRIVATE OpenCL::OpenCL)
endif()

# CUPTI itself is found at run time.
if(WITH_CUDA)
  find_path(CUPTI_INCLUDE_DIR cupti_callbacks.h HINTS ${CUDAToolkit_INCLUDE_DIRS}
            "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include")
  if(CUPTI_INCLUDE_DIR)
    set(probes "${CMAKE_CURRENT_BINARY_DIR}/probes.fatbin")
    set(header "${GENERATED_DIR}/embedded/probes_fatbin.hpp")
    if(TWINBENCH_KERNELS_FROM)
      configure_file("${TWINBENCH_KERNELS_FROM}/generated/embedded/probes_fatbin.hpp" "${header}" COPYONLY)
    else()
      add_custom_command(
        OUTPUT "${header}"
        COMMAND "${CMAKE_CUDA_COMPILER}" ${FATBIN_FLAGS} "-I${PROJECT_SOURCE_DIR}" --fatbin -o "${probes}"
                "${CMAKE_CURRENT_SOURCE_DIR}/cuda/probes.cu"
        COMMAND "${CMAKE_COMMAND}" "-DINPUT=${probes}" "-DOUTPUT=${header}" -DNAME=probes_fatbin
                -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
        DEPENDS cuda/probes.cu cuda/page.h
        VERBATIM)
    endif()
    twinbench_watcher(cuda cuda/functions.cpp cuda/graphs.cpp cuda/injection.cpp cuda/launches.cpp
                      cuda/machine_code.cpp cuda/memory.cpp cuda/probes.cpp cuda/streams.cpp
                      cuda/transfers.cpp cuda/replay/capturing.cpp cuda/replay/cubins.cpp
                      cuda/replay/pages.cpp cuda/replay/placing.cpp cuda/replay/player.cpp
                      cuda/replay/snapshot.cpp cuda/replay/workbench.cpp "${header}")
    target_include_directories(twinbench_watch_cuda PRIVATE "${GENERATED_DIR}")
    target_include_directories(twinbench_watch_cuda SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                                                                   "${CUPTI_INCLUDE_DIR}")
  else()
    message(NOTICE "twinbench: CUPTI's headers were not found; `check` will not watch CUDA programs")
  endif()
endif()
