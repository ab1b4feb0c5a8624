twinbench_library(backends
  SOURCES discovery.cpp driver_call.cpp identity.cpp kernel.cpp opencl/installed_drivers.cpp
          opencl/program_cache.cpp sensors/kernel_log.cpp sensors/nvml.cpp sensors/nvml_record.cpp
          sensors/pci_files.cpp sensors/pci_paths.cpp sensors/survey.cpp sensors/sysfs.cpp
  CUDA collectives/nccl.cpp cuda/api.cpp matrix/cublas.cpp cuda/device.cpp cuda/discovery.cpp
  OPENCL opencl/api.cpp opencl/device.cpp opencl/direct_driver.cpp opencl/discovery.cpp
         opencl/loader.cpp opencl/program.cpp
  KERNELS byte_fill
  USES twinbench_platform)
# Headers alone: the drivers are loaded at run time.
target_include_directories(twinbench_backends SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS}
                                                             ${CUDAToolkit_INCLUDE_DIRS})
