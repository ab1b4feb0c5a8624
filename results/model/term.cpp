#include "results/model/term.hpp"

#include <mutex>
#include <set>

namespace twinbench {

Term::Term(const std::string& text) {
  static std::mutex mutex;
  static std::set<std::string> spellings;
  const std::scoped_lock lock(mutex);
  text_ = &*spellings.insert(text).first;
}

const std::string& Term::text() const {
  static const std::string kNone;
  return text_ != nullptr ? *text_ : kNone;
}

}  // namespace twinbench
