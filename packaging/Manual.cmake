# Writes OUTPUT.gz, the man page, with each command's options as PROGRAM --help gives them.

function(help_of result)
  execute_process(COMMAND "${PROGRAM}" ${ARGN} --help OUTPUT_VARIABLE text COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

help_of(overview)
string(REGEX MATCH "\nSubcommands:(\n [^\n]*)+" listing "${overview}")
string(REGEX MATCHALL "\n  [a-z]+" commands "${listing}")
list(TRANSFORM commands STRIP)
if(NOT commands)
  message(FATAL_ERROR "${PROGRAM} --help lists no command")
endif()

set(COMMANDS "")
foreach(command IN LISTS commands)
  help_of(text ${command})
  string(REPLACE "\\" "\\e" text "${text}")
  string(REPLACE "-" "\\-" text "${text}")
  string(REGEX REPLACE "\nUsage: [^ ]*twinbench([^\n]*)" "\n.PP\n.B twinbench\\1" text "${text}")
  string(REGEX REPLACE "\n([A-Za-z][^\n]*):\n" "\n.SS \\1\n" text "${text}")
  # An option is indented by two blanks, and two or more come before its description.
  string(REGEX REPLACE "\n  ([^ \n]+( [^ \n]+)*)[ \n]*   ?" "\n.TP\n.B \\1\n\\\\&" text "${text}")
  string(REGEX REPLACE "\n +" "\n\\\\&" text "${text}")
  string(REGEX REPLACE "\n\n+" "\n" text "${text}")
  string(TOUPPER "${command}" title)
  string(APPEND COMMANDS ".SH ${title}\n${text}")
endforeach()
string(STRIP "${COMMANDS}" COMMANDS)

configure_file("${CMAKE_CURRENT_LIST_DIR}/twinbench.1.in" "${OUTPUT}" @ONLY)
file(ARCHIVE_CREATE OUTPUT "${OUTPUT}.gz" PATHS "${OUTPUT}" FORMAT raw COMPRESSION GZip)
