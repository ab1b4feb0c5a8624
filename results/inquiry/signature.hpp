#pragma once

#include <boost/algorithm/string/erase.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "platform/digest.hpp"

namespace twinbench::watch {

inline constexpr std::string_view kUnnamedNamespace = "(anonymous namespace)::";

// A demangled C++ function, such as "void tiles::add<float>(float const*, int)".
struct Signature {
  std::string name;                     // "tiles::add"
  std::vector<std::string> parameters;  // "float const*", "int"
};

inline Signature parse_signature(std::string text) {
  boost::erase_all(text, kUnnamedNamespace);
  Signature signature;
  int depth = 0;
  bool in_parameters = false;
  for (const char letter : text) {
    const bool opens = letter == '(' || letter == '<' || letter == '{' || letter == '[';
    const bool closes = letter == ')' || letter == '>' || letter == '}' || letter == ']';
    depth -= closes ? 1 : 0;
    if (in_parameters && depth == 0) {
      in_parameters = false;
    } else if (depth == 0 && letter == '(') {
      in_parameters = true;
      signature.parameters = {""};
    } else if (in_parameters && depth == 1 && letter == ',') {
      signature.parameters.emplace_back();
    } else if (in_parameters) {
      if (letter != ' ' || !signature.parameters.back().empty())
        signature.parameters.back() += letter;
    } else if (depth == 0 && letter == ' ') {
      signature.name.clear();  // that was the return type
    } else if (depth == 0 && !opens && !closes) {
      signature.name += letter;
    }
    depth += opens ? 1 : 0;
  }
  return signature;
}

// The name with its template's arguments, which tell one kernel of a framework from the next. Those
// run to kilobytes, so a long one is cut, and ends in a digest of it all.
inline std::string name_of_instance(std::string text) {
  constexpr std::size_t kMostBytes = 160;
  std::string name = parse_signature(text).name;
  const std::string digest = platform::digest_of(text);
  boost::erase_all(text, kUnnamedNamespace);
  const std::size_t start = text.find(name + '<');
  if (start == std::string::npos) return name;
  std::size_t end = start + name.size();
  for (int depth = 0; end < text.size() && (depth > 0 || text[end] == '<'); ++end)
    depth += text[end] == '<' ? 1 : text[end] == '>' ? -1 : 0;
  text = text.substr(start, end - start);
  if (text.size() <= kMostBytes) return text;
  return text.substr(0, kMostBytes) + "...> #" + digest.substr(0, 6);
}

}  // namespace twinbench::watch
