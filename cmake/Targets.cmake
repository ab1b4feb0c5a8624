# The functions that every folder builds its targets with.

set(GENERATED_DIR "${PROJECT_BINARY_DIR}/generated")
configure_file(cmake/build_config.hpp.in "${GENERATED_DIR}/build_config.hpp")

add_library(twinbench_options INTERFACE)
target_include_directories(twinbench_options INTERFACE "${PROJECT_SOURCE_DIR}" "${GENERATED_DIR}")
target_link_libraries(twinbench_options INTERFACE fmt::fmt nlohmann_json::nlohmann_json
                                                  Boost::headers Threads::Threads)
set(warnings -Wall -Wextra -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # They give false reports inside std::string and std::optional.
  list(APPEND warnings -Wno-restrict -Wno-maybe-uninitialized)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13) # and these inside fmt
    list(APPEND warnings -Wno-array-bounds -Wno-stringop-overflow -Wno-dangling-reference)
  endif()
endif()
if(TWINBENCH_WERROR)
  list(APPEND warnings -Werror)
endif()
target_compile_options(twinbench_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${warnings}>")
# Where the processor can, GCC would fuse multiply-adds, and the references would differ by host.
target_compile_options(twinbench_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
if(TWINBENCH_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=address,undefined;-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=address,undefined)
endif()
if(TWINBENCH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION) # no fuzzer gets a digest right
endif()

if(TWINBENCH_PCH)
  file(CONFIGURE OUTPUT "${GENERATED_DIR}/pch.cpp" CONTENT "")
  add_library(twinbench_pch OBJECT "${GENERATED_DIR}/pch.cpp")
  target_link_libraries(twinbench_pch PRIVATE twinbench_options)
  # GoogleTest's target defines it, and a precompiled header must see the same macros as its users.
  target_compile_definitions(twinbench_options INTERFACE GTEST_HAS_PTHREAD=1)
  target_precompile_headers(twinbench_pch PRIVATE <filesystem> <functional> <optional> <span>
                            <thread> <fmt/format.h> <nlohmann/json.hpp> <gmock/gmock.h>)
endif()

# Gives TARGET the kernels.cu and kernels.cl of FOLDER as a Program, in "programs/<name>.hpp".
# Those of workloads/fill are programs::fill, and those of workloads/fill/math programs::fill_math.
function(twinbench_program target folder)
  get_filename_component(folder "${folder}" ABSOLUTE)
  string(REGEX REPLACE "^.*/(workloads|tests|backends)/" "" name "${folder}")
  string(MAKE_C_IDENTIFIER "${name}" name)
  set(stem "${GENERATED_DIR}/programs/${name}")
  file(CONFIGURE OUTPUT "${stem}.hpp" @ONLY CONTENT [[
#pragma once
#include "backends/kernel.hpp"
namespace twinbench::programs {
extern const Program @name@;
}
]])
  file(GLOB shared CONFIGURE_DEPENDS "${folder}/device/*.h" "${folder}/../device/*.h"
       "${folder}/../../device/*.h" "${folder}/../kernels.c[lu]"
       "${PROJECT_SOURCE_DIR}/workloads/audit/device/*.h" "${PROJECT_SOURCE_DIR}/backends/*.h"
       "${PROJECT_SOURCE_DIR}/backends/matrix/*.h")
  set(roots "${PROJECT_SOURCE_DIR}" "${GENERATED_DIR}")
  set(fatbin "")
  set(cuda_folder "")
  set(has_cuda ${WITH_CUDA})
  set(flags ${FATBIN_FLAGS})
  if(folder MATCHES "/hopper$")
    list(FILTER flags EXCLUDE REGEX "^-(gencode|arch)=")
    list(APPEND flags -gencode=arch=compute_90a,code=sm_90a)
    if(CUDAToolkit_VERSION VERSION_LESS 12.4)
      set(has_cuda FALSE)
    endif()
  endif()
  # A program for processors has no kernels.cu.
  if(WITH_CUDA AND TWINBENCH_KERNELS_FROM)
    if(EXISTS "${TWINBENCH_KERNELS_FROM}/generated/programs/${name}/kernels.fatbin")
      set(cuda_folder "${TWINBENCH_KERNELS_FROM}/generated/programs/${name}")
      set(fatbin "${cuda_folder}/kernels.fatbin")
    endif()
  elseif(has_cuda AND EXISTS "${folder}/kernels.cu")
    set(cuda_folder "${stem}")
    set(fatbin "${stem}/kernels.fatbin")
    list(TRANSFORM roots PREPEND -I OUTPUT_VARIABLE includes)
    file(MAKE_DIRECTORY "${stem}")
    add_custom_command(
      OUTPUT "${fatbin}"
      COMMAND "${CMAKE_CUDA_COMPILER}" ${flags} ${includes} --fatbin --keep
              "--keep-dir=${stem}" -o "${fatbin}" "${folder}/kernels.cu"
      DEPENDS "${folder}/kernels.cu" ${shared}
      VERBATIM)
  endif()
  add_custom_command(
    OUTPUT "${stem}.cpp"
    COMMAND "${CMAKE_COMMAND}" "-DNAME=${name}" "-DSOURCE=${folder}/kernels.cl" "-DROOTS=${roots}"
            "-DCUDA=${cuda_folder}" "-DOUTPUT=${stem}.cpp"
            -P "${PROJECT_SOURCE_DIR}/cmake/Program.cmake"
    DEPENDS "${folder}/kernels.cl" ${shared} ${fatbin} "${PROJECT_SOURCE_DIR}/cmake/Program.cmake"
    VERBATIM)
  target_sources(${target} PRIVATE "${stem}.cpp")
  # So that a change to a kernel compiles no host code.
  set_source_files_properties("${stem}.cpp" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                       SKIP_PRECOMPILE_HEADERS ON)
endfunction()

# Gives TARGET its sources and settings.
#   SOURCES       always built
#   HOT           sources with inner loops, optimised in every preset
#   CUDA, OPENCL  built with that backend only
#   KERNELS       folders that hold a kernels.cu and a kernels.cl
#   EMBED         files for the binary: dir/page.css becomes embedded::page_css, in the header
#                 "embedded/page_css.hpp", so their names are unique in the project
#   USES          targets to link
function(twinbench_configure target)
  cmake_parse_arguments(arg "" "" "SOURCES;HOT;CUDA;OPENCL;KERNELS;EMBED;USES" ${ARGN})
  target_sources(${target} PRIVATE ${arg_SOURCES} ${arg_HOT})
  target_link_libraries(${target} PUBLIC twinbench_options ${arg_USES})
  if(WITH_CUDA)
    target_sources(${target} PRIVATE ${arg_CUDA})
  endif()
  if(WITH_OPENCL)
    target_sources(${target} PRIVATE ${arg_OPENCL})
  endif()
  foreach(folder IN LISTS arg_KERNELS)
    twinbench_program(${target} "${folder}")
  endforeach()
  foreach(file IN LISTS arg_EMBED)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    set(header "${GENERATED_DIR}/embedded/${name}.hpp")
    add_custom_command(
      OUTPUT "${header}"
      COMMAND "${CMAKE_COMMAND}" "-DINPUT=${file}" "-DOUTPUT=${header}" "-DNAME=${name}"
              -P "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
      DEPENDS "${file}" "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
      VERBATIM)
    target_sources(${target} PRIVATE "${header}")
  endforeach()
  if(arg_HOT AND NOT TWINBENCH_SANITIZE)
    set_source_files_properties(${arg_HOT} PROPERTIES COMPILE_OPTIONS -O3)
  endif()
  if(TWINBENCH_PCH)
    target_precompile_headers(${target} REUSE_FROM twinbench_pch)
    set_source_files_properties(${arg_HOT} PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
  endif()
endfunction()

function(twinbench_library name)
  add_library(twinbench_${name} STATIC)
  twinbench_configure(twinbench_${name} ${ARGN})
endfunction()

# A workload's library: the files that every workload has, and whatever else is listed.
function(twinbench_workload name)
  twinbench_library(${name} SOURCES workload.cpp job.cpp HOT reference.cpp KERNELS .
                    USES twinbench_audit ${ARGN})
endfunction()

function(twinbench_tests name)
  add_executable(${name}_tests)
  twinbench_configure(${name}_tests ${ARGN})
  target_link_libraries(${name}_tests PRIVATE GTest::gmock GTest::gtest_main)
  # Tests take longer to optimise than to run.
  target_compile_options(${name}_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
  set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                 "${PROJECT_BINARY_DIR}/tests")
  # Listed when the tests run, since the list depends on the devices present.
  gtest_discover_tests(${name}_tests TEST_PREFIX "${name}." DISCOVERY_MODE PRE_TEST
                       DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
endfunction()

function(twinbench_fuzzer name)
  if(TWINBENCH_FUZZ)
    add_executable(fuzz_${name})
    twinbench_configure(fuzz_${name} ${ARGN})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                  "${PROJECT_BINARY_DIR}/fuzzers")
    add_dependencies(fuzzers fuzz_${name})
  endif()
endfunction()
add_custom_target(fuzzers)
