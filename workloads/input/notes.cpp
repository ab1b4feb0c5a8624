#include "workloads/input/notes.hpp"

#include <fmt/format.h>

#include "results/text.hpp"
#include "workloads/input/delimited/number.hpp"

namespace twinbench::input {

void Notes::add(std::string note) {
  constexpr std::size_t kMostOfOneKind = 5;
  std::string ending = note.substr(note.rfind(';') + 1);
  std::erase_if(ending, is_digit);
  const auto [entry, is_new] = index_.try_emplace(ending, kinds_.size());
  Kind& kind = is_new ? kinds_.emplace_back() : kinds_[entry->second];
  if (++kind.count <= kMostOfOneKind) kind.first.push_back(std::move(note));
}

void Notes::add(const std::vector<std::string>& notes) {
  for (const std::string& note : notes) add(note);
}

std::vector<std::string> Notes::lines() const {
  std::vector<std::string> lines;
  for (const Kind& kind : kinds_) {
    lines.insert(lines.end(), kind.first.begin(), kind.first.end());
    if (kind.count > kind.first.size()) {
      lines.back() +=
          fmt::format(" (and {} more like this)", format_count(kind.count - kind.first.size()));
    }
  }
  return lines;
}

}  // namespace twinbench::input
