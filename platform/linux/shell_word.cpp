#include "platform/shell_word.hpp"

#include <algorithm>
#include <boost/algorithm/string/classification.hpp>
#include <boost/algorithm/string/replace.hpp>

namespace twinbench::platform {

std::string shell_word(const std::string& word) {
  const auto is_plain = boost::is_from_range('a', 'z') || boost::is_from_range('A', 'Z') ||
                        boost::is_any_of("0123456789._-/:%+,@");
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  return "'" + boost::replace_all_copy(word, "'", R"('\'')") + "'";
}

}  // namespace twinbench::platform
