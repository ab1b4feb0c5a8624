# The first python3 on the path may be a private one without the system's packages.
function(has_pytest result python)
  execute_process(COMMAND "${python}" -c "import pytest" RESULT_VARIABLE status ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(PYTEST_PYTHON python3 HINTS /usr/bin VALIDATOR has_pytest)
if(NOT PYTEST_PYTHON)
  message(WARNING "pytest was not found, so the tests of the command line are left out")
  return()
endif()

# COST starts these before the short suites, which then fill the gaps.
function(add_pytest name file part)
  add_test(NAME e2e.${name} COMMAND "${PYTEST_PYTHON}" -B -m pytest -q -rs "${file}")
  set_tests_properties(e2e.${name} PROPERTIES TIMEOUT 900 COST 100
                       ENVIRONMENT "TWINBENCH=$<TARGET_FILE:twinbench>;TWINBENCH_PART=${part}")
endfunction()

# The files that take minutes, on a card above all, run in parts.
set(parts_of_test_check_bugs 2)
set(parts_of_test_check_examples 8)
set(parts_of_test_faults 2)
set(parts_of_test_replay 2)
set(parts_of_test_replay_on_a_card 4)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS files)
  cmake_path(GET file STEM name)
  if(DEFINED parts_of_${name})
    foreach(part RANGE 1 ${parts_of_${name}})
      add_pytest(${name}.${part} "${file}" ${part}/${parts_of_${name}})
    endforeach()
  else()
    add_pytest(${name} "${file}" 1/1)
  endif()
endforeach()
