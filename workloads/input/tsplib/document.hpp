#pragma once

#include <fmt/format.h>

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "platform/errors.hpp"

namespace twinbench::input {

// A TSPLIB file cut into its keywords and sections, before any of them is interpreted.
class TsplibDocument {
 public:
  struct Entry {
    std::size_t line = 0;
    std::string_view text;  // a keyword's value, or a section's lines from the rest of its first
  };
  using Row = std::span<const std::string_view>;

  // `text` is UTF-8 and outlives the document. Throws InputError for what is not understood.
  TsplibDocument(std::string_view text, std::string source);

  std::optional<Entry> find(const std::string& keyword) const;
  // The first word of a keyword's value, in capitals; empty if the keyword is absent.
  std::string word(const std::string& keyword) const;

  // Calls `take` with the fields of each line of a section that has any.
  static void for_each_row(const Entry& section,
                           const std::function<void(std::size_t line, Row fields)>& take);
  double number(std::size_t line, std::string_view field) const;

  // 0, which stands for the whole file, if the keyword is absent.
  std::size_t line_of(const std::string& keyword) const {
    return find(keyword).value_or(Entry()).line;
  }
  template <typename... Values>
  InputError error(std::size_t line, fmt::format_string<Values...> cause,
                   Values&&... values) const {
    return InputError(fmt::format("{}: {}",
                                  line == 0 ? source_ : fmt::format("{}:{}", source_, line),
                                  fmt::format(cause, std::forward<Values>(values)...)));
  }

 private:
  Entry* add(const std::string& keyword, std::string_view whole_line, const Entry& entry);

  std::string source_;
  std::map<std::string, Entry> entries_;
};

}  // namespace twinbench::input
