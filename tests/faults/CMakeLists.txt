if(NOT WITH_OPENCL)
  return()
endif()

# Loaded by the ICD loader, so they link nothing of the product's.
function(loadable name)
  add_library(${name} MODULE ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}" ${OpenCL_INCLUDE_DIRS})
  target_compile_options(${name} PRIVATE -Wall -Wextra $<$<BOOL:${TWINBENCH_WERROR}>:-Werror>)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests")
endfunction()

loadable(twinbench_fault_layer layer.cpp bad_lane.cpp call_faults.cpp data_faults.cpp driver_faults.cpp
         odd_drivers.cpp passing_faults.cpp)
loadable(twinbench_crashing_driver crashing_driver.cpp)
target_sources(twinbench_fault_layer PRIVATE background_faults.cpp card_disguise.cpp matrix_stand_in.cpp
               kernel_faults.cpp link_faults.cpp memory_faults.cpp)

# Found as the real one is, from a folder on the library path.
loadable(twinbench_nvml_stand_in nvml_stand_in.cpp)
set_target_properties(twinbench_nvml_stand_in PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/nvml")

if(WITH_CUDA)
  loadable(twinbench_cuda_stand_in cuda_stand_in.cpp)
  target_include_directories(twinbench_cuda_stand_in SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(twinbench_cuda_stand_in PRIVATE TWINBENCH_ROOT="${PROJECT_SOURCE_DIR}"
                                                             CL_TARGET_OPENCL_VERSION=200)
  target_link_libraries(twinbench_cuda_stand_in PRIVATE OpenCL::OpenCL)
  set_target_properties(twinbench_cuda_stand_in PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/cuda")
  loadable(twinbench_nccl_stand_in nccl_stand_in.cpp)
  set_target_properties(twinbench_nccl_stand_in PROPERTIES OUTPUT_NAME nccl SUFFIX .so.2
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/cuda")
  target_compile_options(twinbench_nccl_stand_in PRIVATE -O3)
  loadable(twinbench_nccl_fault nccl_fault.cpp)
  loadable(twinbench_card_twice card_twice.cpp)
  target_include_directories(twinbench_card_twice SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
