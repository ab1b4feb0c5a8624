# Script mode: writes OUTPUT, a header that holds the bytes of INPUT as embedded::NAME.
file(READ "${INPUT}" hex HEX)
string(LENGTH "${hex}" digits)
math(EXPR size "${digits} / 2")
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
file(WRITE "${OUTPUT}"
     "#pragma once\n#include <string_view>\nnamespace twinbench::embedded {\n"
     "inline constexpr std::string_view ${NAME}{\"${bytes}\", ${size}};\n}\n")
