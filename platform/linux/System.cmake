set(own_sources linux/glob.cpp linux/keeper.cpp linux/roll_call.cpp linux/spawning.cpp)
set(guest_sources linux/glob.cpp)
set(PLATFORM_LIBRARIES ${CMAKE_DL_LIBS})

function(platform_watcher target backend)
  set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set_target_properties(${target} PROPERTIES SKIP_BUILD_RPATH ON
                        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/twinbench")
  target_link_options(${target} PRIVATE "LINKER:-z,defs,-z,now,-Bsymbolic")
  install(TARGETS ${target} DESTINATION lib/twinbench)
  if(backend STREQUAL opencl)
    target_sources(${target} PRIVATE "${folder}/stand_in_for_opencl.cpp" "${folder}/watched_output.cpp")
  endif()
endfunction()

function(platform_program target)
endfunction()
