#include <fmt/format.h>

#include <array>

#include "results/text.hpp"
#include "workloads/text/answer/answer.hpp"

namespace twinbench::text {
namespace {

using Cells = std::array<std::string, 7>;

Cells cells_of(const Json& column, std::size_t index) {
  constexpr std::size_t kWidestName = 40;
  const auto text = [&](const char* key) {
    return column.at(key).is_null() ? "-" : column.at(key).get<std::string>();
  };
  const Json& mean = column.at("mean");
  return {column.at("name").is_null() ? std::to_string(index + 1)
                                      : shorten(printable(text("name")), kWidestName),
          format_count(column.at("count")),
          format_count(column.at("other")),
          text("min"),
          text("max"),
          column.at("count") == 0 ? "-" : text("sum"),
          mean.is_null() ? "-" : fmt::format("{:.9g}", mean.get<double>())};
}

void append_table(std::vector<std::string>& lines, const Json& columns) {
  constexpr std::size_t kWidestAligned = 40;  // a longer value is shown whole, out of line
  std::vector<Cells> rows = {{"column", "numbers", "other", "min", "max", "sum", "mean"}};
  for (const Json& column : columns) rows.push_back(cells_of(column, rows.size() - 1));
  std::array<std::size_t, std::tuple_size_v<Cells>> widths{};
  for (const Cells& row : rows) {
    for (std::size_t at = 0; at < row.size(); ++at) {
      widths[at] = std::max(widths[at], std::min(display_width(row[at]), kWidestAligned));
    }
  }
  for (const Cells& row : rows) {
    std::string& line = lines.emplace_back();
    for (std::size_t at = 0; at < row.size(); ++at) {
      const std::string gap(widths[at] - std::min(widths[at], display_width(row[at])), ' ');
      line += "  " + (at == 0 ? row[at] + gap : gap + row[at]);
    }
  }
}

}  // namespace

std::vector<std::string> describe_answer(const Json& answer, const Json& details) {
  constexpr std::size_t kMostLines = 1000;
  std::vector<std::string> lines;
  if (!answer.contains("groups")) return lines;
  const Json& groups = answer.at("groups");
  std::size_t shown = 0;
  for (; shown < groups.size() && lines.size() < kMostLines; ++shown) {
    const Json& group = groups[shown];
    lines.push_back(fmt::format("{}: {}, {}", printable(group.at("path").get<std::string>()),
                                count_of(group.at("files"), "file"),
                                count_of(group.at("rows"), "row")));
    if (!group.at("columns").empty()) append_table(lines, group.at("columns"));
  }
  if (shown < groups.size()) {
    lines.push_back(
        fmt::format("and {} in the result file", count_of(groups.size() - shown, "more folder")));
  }
  for (const Json& use : details.value("dialects", Json::array())) {
    const std::uint64_t others = use.at("files").get<std::uint64_t>() - 1;
    lines.push_back(fmt::format("read as {}: {}{}", use.at("dialect").get<std::string>(),
                                printable(use.at("first_file").get<std::string>()),
                                others > 0 ? " and " + count_of(others, "more file") : ""));
  }
  for (const Json& note : details.value("notes", Json::array())) {
    lines.push_back("note: " + printable(note.get<std::string>()));
  }
  return lines;
}

}  // namespace twinbench::text
