#include <fmt/format.h>

#include "results/account/grid.hpp"
#include "results/account/headline.hpp"
#include "results/account/problems.hpp"
#include "results/account/remarks.hpp"
#include "results/export/escape.hpp"
#include "results/export/formats.hpp"
#include "results/text.hpp"

namespace twinbench {
namespace {

std::string markdown_cell(const GridCell& cell, const std::string& unit) {
  std::vector<std::string> parts;
  if (cell.status == "skipped") return cell.status;
  if (!cell.status.empty() && cell.status != "pass") parts.push_back("**" + cell.status + "**");
  if (cell.rate) parts.push_back(escape_markdown(format_rate(*cell.rate, unit)));
  if (cell.spread) parts.push_back(format_spread(*cell.spread));
  if (const auto remarks = cell.remarks(); !remarks.empty()) {
    parts.push_back(fmt::format("({})", fmt::join(remarks, ", ")));
  }
  return fmt::to_string(fmt::join(parts, " "));
}

std::string markdown_table(const Comparison& comparison) {
  const bool by_model = is_fleet(comparison);
  const auto columns = by_model ? columns_by_model(comparison) : columns_by_device(comparison);
  std::string text = "| case |";
  std::string rule = "| --- |";
  for (const GridColumn& column : columns) {
    text += fmt::format(" {}{} |{}", escape_markdown(column.title),
                        by_model ? ", median of " + format_count(column.devices.size()) : "",
                        column.cuda_column ? " OpenCL / CUDA |" : "");
    rule += column.cuda_column ? " ---: | ---: |" : " ---: |";
  }
  text += '\n' + rule + '\n';
  for (const CaseRow& row : comparison.rows) {
    text += fmt::format("| {} |", escape_markdown(row.title()));
    for (const GridColumn& column : columns) {
      const GridCell cell = cell_of(comparison, row, column);
      text += fmt::format(" {} |", markdown_cell(cell, row.unit));
      if (column.cuda_column)
        text += cell.backend_ratio ? fmt::format(" {:.2f} |", *cell.backend_ratio) : " |";
    }
    text += '\n';
  }
  return comparison.rows.empty() ? "" : text;
}

std::string markdown_problems(const Comparison& comparison) {
  std::string text;
  for (const Problem& problem : problems_of(comparison)) {
    text += fmt::format("{}### {}\n\n", text.empty() ? "" : "\n", escape_markdown(problem.title()));
    for (const LabelledLine& line : problem.lines) {
      text += fmt::format("- {}: {}\n", line.label.empty() ? "and" : line.label,
                          escape_markdown(line.text));
    }
    if (!problem.reproduce.empty())
      text += "- reproduce: " + escape_markdown(problem.reproduce) + '\n';
  }
  return text;
}

std::string markdown_list(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += "- " + escape_markdown(line) + '\n';
  return text;
}

std::string markdown_devices(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (std::size_t index = 0; !is_fleet(comparison) && index < comparison.devices.size(); ++index) {
    const DeviceRuns& device = comparison.devices[index];
    lines.push_back(fmt::format("{}: {}, driver {}, {}", device.label, device.record().name,
                                device.record().driver,
                                fmt::join(device_facts(comparison, index), ", ")));
  }
  return markdown_list(lines);
}

}  // namespace

std::string render_markdown(const Comparison& comparison) {
  const Headline headline = headline_of(comparison);
  std::string text = fmt::format("# twinbench\n\n**{}**: {}\n", headline.word,
                                 escape_markdown(headline.sentences));
  if (!headline.caveat.empty()) text += '\n' + escape_markdown(headline.caveat) + '\n';
  const auto add_section = [&](std::string_view title, const std::string& body) {
    if (!body.empty()) text += fmt::format("\n## {}\n\n{}", title, body);
  };
  add_section("Findings", markdown_problems(comparison));
  add_section("Speed", markdown_table(comparison));
  add_section("Devices", markdown_devices(comparison));
  for (const RemarkList& list : remark_lists(comparison))
    add_section(list.title, markdown_list(list.lines));
  return text;
}

}  // namespace twinbench
