include(GNUInstallDirs)

install(TARGETS twinbench)
install(FILES twinbench.bash RENAME twinbench
        DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions")
install(DIRECTORY ../contrib/ DESTINATION "${CMAKE_INSTALL_DATADIR}/twinbench"
        USE_SOURCE_PERMISSIONS)
install(FILES ../results/schema.json DESTINATION "${CMAKE_INSTALL_DATADIR}/twinbench")
install(FILES ../LICENSE RENAME copyright TYPE DOC)
install(DIRECTORY ../docs/ TYPE DOC)

set(manual "${CMAKE_CURRENT_BINARY_DIR}/twinbench.1")
set(program "$<TARGET_FILE:twinbench>")
if(CMAKE_CROSSCOMPILING) # the page is made from --help
  set(program "${TWINBENCH_KERNELS_FROM}/twinbench")
endif()
install(CODE "set(PROGRAM \"${program}\")
              set(VERSION ${PROJECT_VERSION})
              set(OUTPUT \"${manual}\")")
install(SCRIPT Manual.cmake)
install(FILES "${manual}.gz" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "twinbench" CACHE STRING "The maintainer that the .deb names")
set(CPACK_PACKAGE_DESCRIPTION "Times every CUDA and OpenCL device under load, checks each answer,
and tells which device is wrong or slower than its twins.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()
set(CPACK_PACKAGE_FILE_NAME "twinbench-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
if(TWINBENCH_OLDEST_GLIBC) # set by scripts/package, which links the libraries in
  install(DIRECTORY "${PROJECT_BINARY_DIR}/licences" TYPE DOC)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${TWINBENCH_OLDEST_GLIBC})")
else()
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
endif()
if(WITH_OPENCL)
  # They are opened at run time, where dpkg-shlibdeps cannot see it.
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, pocl-opencl-icd | opencl-icd")
endif()
include(CPack)
