#pragma once

#include <string>

#include "workloads/delimited/encoding.hpp"
#include "workloads/delimited/heading.hpp"

namespace twinbench::delimited {

// How a file was saved, for the user: "UTF-8, CRLF, semicolon, decimal comma, 2 titles, header".
// `start` is the decoded text that the heading was found in.
std::string describe_dialect(ByteOrderMark mark, std::string_view start, const Heading& heading,
                             char decimal);

}  // namespace twinbench::delimited
