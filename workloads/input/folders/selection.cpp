#include "workloads/input/folders/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>

#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/input_files.hpp"
#include "results/text.hpp"
#include "workloads/input/delimited/number.hpp"
#include "workloads/input/encoding.hpp"
#include "workloads/input/excerpt.hpp"

namespace twinbench::input {
namespace {

constexpr std::uint64_t kMaxListBytes = 1 << 20;

// "20100406" for that name and for 2010-04-06; nothing for a name that is no date.
std::optional<std::string> date_in(std::string name) {
  std::erase_if(name, [](char byte) { return byte == '-' || byte == '_' || byte == '.'; });
  const bool is_date = name.size() == 8 && std::ranges::all_of(name, is_digit);
  return is_date ? std::optional(name) : std::nullopt;
}

// Looks up folders under --data by the names that a user typed.
class FolderIndex {
 public:
  explicit FolderIndex(std::string root) : root_(std::move(root)) {}

  const std::vector<std::string>& children(const std::string& folder) {
    return contents(folder).names;
  }

  // As far down `parts` as there are folders; returns the path and the parts that it used.
  std::pair<std::string, std::size_t> follow(std::string path, const ListedFolder& listed) {
    std::size_t used = 0;
    for (; used < listed.parts.size(); ++used) {
      const auto child = find_child(path, listed.parts[used]);
      if (!child) break;
      path = join_path(path, *child);
    }
    return {path, used};
  }

  std::optional<std::string> find(const std::string& day, const ListedFolder& listed) {
    const auto [path, used] = follow(day, listed);
    return used == listed.parts.size() ? std::optional(path) : std::nullopt;
  }

 private:
  struct Contents {
    std::vector<std::string> names;
    std::multimap<FoldedName, std::string> by_folded_name;
  };

  const Contents& contents(const std::string& folder) {
    const auto [entry, is_new] = known_.try_emplace(folder);
    if (!is_new) return entry->second;
    const std::string path = join_path(root_, folder);
    for (const std::string& name : platform::sorted_names_in(path)) {
      // A broken link counts, so that it is reported if it is chosen.
      std::error_code broken;
      const bool is_folder = std::filesystem::is_directory(join_path(path, name), broken);
      if (name.starts_with('.') || (!is_folder && !broken)) continue;
      entry->second.names.push_back(name);
      entry->second.by_folded_name.emplace(fold_case(name), name);
    }
    return entry->second;
  }

  // The exact spelling wins over one that only folds alike.
  std::optional<std::string> find_child(const std::string& folder, const std::string& name) {
    const auto [first, last] = contents(folder).by_folded_name.equal_range(fold_case(name));
    for (auto match = first; match != last; ++match) {
      if (to_utf8(match->second) == name) return match->second;
    }
    if (first == last) return std::nullopt;
    if (std::next(first) == last) return first->second;
    throw InputError(fmt::format("{}: the listed {} could be {} or {}; spell it in the same case",
                                 printable(join_path(root_, folder)), cite(name),
                                 cite(first->second), cite(std::next(first)->second)));
  }

  std::string root_;
  std::map<std::string, Contents> known_;
};

std::vector<std::string> dated_folders(FolderIndex& index) {
  std::vector<std::string> days = index.children("");
  std::erase_if(days, [](const std::string& name) { return !date_in(name); });
  return days;
}

std::vector<std::string> days_of_date(const Selection& selection, FolderIndex& index) {
  const auto date = date_in(*selection.date);
  if (!date) throw InputError(fmt::format("--date: {} is not YYYYMMDD", cite(*selection.date)));
  const std::vector<std::string> all = dated_folders(index);
  std::vector<std::string> days = all;
  std::erase_if(days, [&](const std::string& name) { return date_in(name) != date; });
  if (!days.empty()) return days;
  // --data may itself be the day.
  if (date_in(std::filesystem::canonical(selection.data).filename().string()) == date) return {""};
  throw InputError(fmt::format("--date: {} has no folder {}; {}", printable(selection.data), *date,
                               all.empty() ? "none there is named by a date"
                                           : "the nearest is " + nearest_name(*date, all)));
}

// Folders named by dates; failing those, --data itself or else each folder in it.
std::vector<std::string> all_days(const std::vector<ListedFolder>& list, FolderIndex& index) {
  if (auto days = dated_folders(index); !days.empty()) return days;
  const auto is_in = [&](const std::string& day) {
    return std::ranges::any_of(
        list, [&](const auto& listed) { return index.find(day, listed).has_value(); });
  };
  const std::vector<std::string>& children = index.children("");
  if (is_in("") || std::ranges::none_of(children, is_in)) return {""};
  return children;
}

InputError no_such_folder(const Selection& selection, const ListedFolder& listed,
                          const std::vector<std::string>& days, FolderIndex& index) {
  std::set<std::string> known;
  for (const std::string& day : days) {
    const std::string parent = index.follow(day, listed).first;
    const std::string under_day = parent.substr(std::min(parent.size(), day.size() + !day.empty()));
    for (const std::string& name : index.children(parent)) known.insert(join_path(under_day, name));
  }
  const std::string hint =
      known.empty() ? ""
                    : "; did you mean " +
                          cite(nearest_name(listed.path(), {known.begin(), known.end()})) + "?";
  const std::string where = selection.date
                                ? printable(join_path(selection.data, days[0])) + " has no"
                                : "no day in " + printable(selection.data) + " has a";
  return InputError(fmt::format("{}:{}: {} folder {}{}", printable(*selection.list), listed.line,
                                where, cite(listed.path()), hint));
}

}  // namespace

std::string join_path(const std::string& folder, const std::string& path) {
  return folder.empty() || path.empty() || folder.ends_with('/') ? folder + path
                                                                 : folder + '/' + path;
}

// A listed folder that some days lack is a note. One that is nowhere is likely a typing error.
std::vector<std::string> choose_folders(const Selection& selection, Notes& notes) {
  FolderIndex index(selection.data);
  if (!selection.list)
    return selection.date ? days_of_date(selection, index) : std::vector<std::string>{""};

  const auto list =
      parse_folder_list(platform::read_file(*selection.list, kMaxListBytes), *selection.list);
  const auto days = selection.date ? days_of_date(selection, index) : all_days(list, index);
  std::vector<std::string> chosen;
  for (const ListedFolder& listed : list) {
    std::vector<std::string> lacking;
    for (const std::string& day : days) {
      if (const auto path = index.find(day, listed)) {
        chosen.push_back(*path);
      } else {
        lacking.push_back(printable(day));
      }
    }
    if (lacking.empty()) continue;
    if (lacking.size() < days.size()) {
      notes.add(fmt::format("{} is missing from {}; the other days were read", cite(listed.path()),
                            list_of(lacking, 3)));
    } else if (const auto whole_path = selection.date ? std::nullopt : index.find("", listed)) {
      chosen.push_back(*whole_path);
    } else if (selection.date && std::ranges::any_of(dated_folders(index), [&](const auto& day) {
                 return index.find(day, listed).has_value();
               })) {
      notes.add(fmt::format("{} is missing from {}; other days have it", cite(listed.path()),
                            lacking[0]));
    } else {
      throw no_such_folder(selection, listed, days, index);
    }
  }
  if (chosen.empty()) {
    throw InputError(fmt::format("{}: has none of the folders that {} lists",
                                 printable(join_path(selection.data, days[0])),
                                 printable(*selection.list)));
  }
  return chosen;
}

}  // namespace twinbench::input
