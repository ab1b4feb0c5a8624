# Builds for any Linux with an old enough glibc, with the tools that scripts/package has fetched.

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
set(tools "${root}/build-package/tools")
set(CMAKE_C_COMPILER "${tools}/bin/x86_64-conda-linux-gnu-gcc")
set(CMAKE_CXX_COMPILER "${tools}/bin/x86_64-conda-linux-gnu-g++")
set(CMAKE_PREFIX_PATH "${tools}/static" /usr/lib/x86_64-linux-gnu/cmake)
set(CMAKE_LIBRARY_PATH /usr/lib/x86_64-linux-gnu) # FindOpenCL wants a loader, which is not linked
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_SKIP_RPATH ON)

# Header-only libraries come from the system, but only after the old glibc's own headers.
set(CMAKE_CXX_FLAGS_INIT "-idirafter /usr/include -ffile-prefix-map=\"${root}\"/=")

# Hidden, since a driver or a watched program brings a libstdc++ of its own into the process.
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT
      "-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL,-z,defs,-z,relro,-z,now")
endforeach()
set(CMAKE_CXX_STANDARD_LIBRARIES "-ldl -lrt -pthread")
