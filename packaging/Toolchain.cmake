# Builds for TWINBENCH_SYSTEM, with the tools that packaging/systems.sh has fetched. For Linux that
# is any with an old enough glibc.

list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TWINBENCH_SYSTEM)
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
set(tools "${root}/build-package/${TWINBENCH_SYSTEM}/tools")
string(REGEX REPLACE "^.*-" "" processor "${TWINBENCH_SYSTEM}")
set(CMAKE_PREFIX_PATH "${tools}/static" /usr/lib/x86_64-linux-gnu/cmake)
set(CMAKE_SKIP_RPATH ON)
set(CMAKE_CXX_FLAGS_INIT "-isystem \"${tools}/static/include\" -ffile-prefix-map=\"${root}\"/=")

if(TWINBENCH_SYSTEM MATCHES "^windows")
  set(CMAKE_SYSTEM_NAME Windows)
  set(CMAKE_SYSTEM_PROCESSOR ${processor})
  set(prefix "${tools}/bin/${processor}-w64-mingw32")
  set(CMAKE_RC_COMPILER "${prefix}-windres")
  string(APPEND CMAKE_CXX_FLAGS_INIT " -D_WIN32_WINNT=0x0A00 -DNOMINMAX -DUTF8PROC_STATIC -Wa,-mbig-obj")
  # Main threads get Linux's stack.
  set(link "-static -Wl,--stack,8388608")
else()
  if(NOT processor STREQUAL x86_64)
    set(CMAKE_SYSTEM_NAME Linux)
    set(CMAKE_SYSTEM_PROCESSOR ${processor})
    string(APPEND CMAKE_CXX_FLAGS_INIT " -fsigned-char -Wno-psabi") # as on x86
  endif()
  set(prefix "${tools}/bin/${processor}-conda-linux-gnu")
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_CXX_STANDARD_LIBRARIES "-ldl -lrt -pthread")
  # Hidden, since a driver or a watched program brings a libstdc++ of its own into the process.
  set(link "-static-libstdc++ -static-libgcc -Wl,--exclude-libs,ALL,-z,defs,-z,relro,-z,now")
endif()
set(CMAKE_C_COMPILER "${prefix}-gcc")
set(CMAKE_CXX_COMPILER "${prefix}-g++")
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "${link}")
endforeach()
