# Builds FILE into OUTPUT as a user would: with nothing of twinbench's, and no sanitizer.
function(user_program target output file)
  add_executable(${target} "${file}")
  cmake_path(GET output FILENAME name)
  cmake_path(GET output PARENT_PATH folder)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME "${name}" RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}"
    CXX_STANDARD 17 CUDA_STANDARD 17 UNITY_BUILD OFF COMPILE_OPTIONS "" LINK_OPTIONS "")
  if(file MATCHES "\\.cu$")
    # One compile: PTX for the oldest card that every toolkit knows, which newer ones run too.
    set_target_properties(${target} PROPERTIES CUDA_ARCHITECTURES 75-virtual)
    target_compile_options(${target} PRIVATE -lineinfo
                           $<$<BOOL:${TWINBENCH_WERROR}>:--Werror=all-warnings>)
  else()
    target_include_directories(${target} SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
    target_compile_options(${target} PRIVATE -Wall -Wextra $<$<BOOL:${TWINBENCH_WERROR}>:-Werror>)
  endif()
endfunction()

add_custom_target(examples)

function(add_examples backend extension)
  file(GLOB files CONFIGURE_DEPENDS ${backend}/*.${extension})
  foreach(file IN LISTS files)
    cmake_path(GET file STEM name)
    user_program(example_${backend}_${name} ${backend}/${name} "${file}")
    target_link_libraries(example_${backend}_${name} PRIVATE ${ARGN})
    add_dependencies(examples example_${backend}_${name})
  endforeach()
endfunction()

if(WITH_OPENCL)
  add_examples(opencl cpp OpenCL::OpenCL Threads::Threads)
endif()
if(CMAKE_CUDA_COMPILER_LOADED)
  add_examples(cuda cu)
endif()
