add_subdirectory(programs)

set(watch "${PROJECT_SOURCE_DIR}/harness/check/watch")
twinbench_tests(check
  SOURCES inquiry_test.cpp logs_test.cpp replay_test.cpp watcher_test.cpp
          "${watch}/cuda/machine_code.cpp" "${watch}/opencl/source_text.cpp"
  USES twinbench_lab)
target_compile_definitions(check_tests PRIVATE CUBINS="${CMAKE_CURRENT_BINARY_DIR}")
if(WITH_CUDA)
  foreach(program cuda_modes cuda_replayed)
    set(cubin "${CMAKE_CURRENT_BINARY_DIR}/${program}.cubin")
    add_custom_command(
      OUTPUT "${cubin}"
      COMMAND "${CMAKE_CUDA_COMPILER}" -std=c++17 -arch=sm_90 "-I${PROJECT_SOURCE_DIR}" --cubin
              -o "${cubin}" "${CMAKE_CURRENT_SOURCE_DIR}/programs/${program}.cu"
      DEPENDS programs/${program}.cu
      VERBATIM)
    target_sources(check_tests PRIVATE "${cubin}")
  endforeach()
endif()
twinbench_fuzzer(capture SOURCES fuzz_capture.cpp USES twinbench_inquiry)
twinbench_fuzzer(check_record SOURCES fuzz_record.cpp USES twinbench_inquiry)
