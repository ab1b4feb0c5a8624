#pragma once

#include <string>
#include <string_view>

namespace twinbench {

// A word of a small vocabulary, such as a unit, that every case of every file repeats. Each
// spelling is stored once, until the program ends. Any thread may make one.
class Term {
 public:
  Term() = default;
  Term(const std::string& text);
  Term(const char* text) : Term(std::string(text)) {}

  const std::string& text() const;
  operator const std::string&() const { return text(); }
  operator std::string_view() const { return text(); }
  bool operator==(std::string_view other) const { return text() == other; }

 private:
  const std::string* text_ = nullptr;
};

}  // namespace twinbench
