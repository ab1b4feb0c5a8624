find_package(GTest REQUIRED)
include(GoogleTest)

# Every folder here is a suite with its own CMakeLists.txt.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
