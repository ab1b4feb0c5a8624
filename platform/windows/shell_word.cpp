#include "platform/shell_word.hpp"

namespace twinbench::platform {

// So that the C library's parser gives the word back: a backslash counts only before a quote.
std::string shell_word(const std::string& word) {
  if (!word.empty() && word.find_first_of(" \t\n\"&|<>^()") == std::string::npos) return word;
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') text.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, '\\') + '"';
}

}  // namespace twinbench::platform
