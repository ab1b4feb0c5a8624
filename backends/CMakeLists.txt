twinbench_library(backends
  SOURCES discovery.cpp driver_call.cpp identity.cpp nvml.cpp
  CUDA cuda/device.cpp cuda/discovery.cpp
  OPENCL opencl/api.cpp opencl/device.cpp opencl/discovery.cpp opencl/launch.cpp
         opencl/program_cache.cpp
  USES twinbench_platform)
target_sources(twinbench_backends PRIVATE opencl/installed_drivers.cpp)
if(WITH_OPENCL)
  target_link_libraries(twinbench_backends PRIVATE OpenCL::OpenCL)
endif()
