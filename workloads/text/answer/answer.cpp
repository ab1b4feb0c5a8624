#include "workloads/text/answer/answer.hpp"

#include <fmt/format.h>

#include <cmath>

#include "results/text.hpp"

namespace twinbench::text {
namespace {

struct Group {
  std::string path;
  std::uint64_t files = 0;
  std::vector<std::string> names;
  TableTotals totals;
};

using Groups = std::map<std::uint64_t, Group>;  // by the index of the folder

Json text_or_null(const std::optional<Decimal>& value) {
  return value ? Json(value->str()) : Json();
}

Json json_of(const Group& group) {
  Json columns = Json::array();
  for (std::size_t index = 0; index < group.names.size(); ++index) {
    const ColumnTotals& column = group.totals.columns[index];
    const double mean = column.count > 0 ? column.sum.divided_by(column.count) : NAN;
    Json& json = columns.emplace_back();
    json["name"] = group.names[index].empty() ? Json() : Json(group.names[index]);
    json["count"] = column.count;
    json["other"] = column.other;
    json["min"] = text_or_null(column.least);
    json["max"] = text_or_null(column.most);
    json["sum"] = column.sum.str();
    json["mean"] = std::isfinite(mean) ? Json(mean) : Json();
  }
  Json json = {{"path", group.path}, {"files", group.files}, {"rows", group.totals.rows}};
  json["columns"] = std::move(columns);
  return json;
}

void add_json(Group& group, const Json& json) {
  const auto decimal = [](const Json& text) -> std::optional<Decimal> {
    if (text.is_null()) return std::nullopt;
    return Decimal::parse(text.get_ref<const std::string&>());
  };
  group.path = json.at("path");
  group.files += json.at("files").get<std::uint64_t>();
  group.totals.rows += json.at("rows").get<std::uint64_t>();
  group.names.clear();
  for (const Json& column : json.at("columns")) {
    group.totals.column(group.names.size())
        .add({.count = column.at("count"),
              .other = column.at("other"),
              .sum = *decimal(column.at("sum")),
              .least = decimal(column.at("min")),
              .most = decimal(column.at("max"))});
    group.names.push_back(column.at("name").is_null() ? "" : column.at("name").get<std::string>());
  }
}

// A place is spelled out only for a wrong value: there may be 100,000 columns.
void audit_column(const std::function<std::string(std::string_view)>& place,
                  const ColumnTotals& expected, const ColumnTotals& actual, Audit& audit) {
  const auto counts = [&](std::string_view what, std::uint64_t ColumnTotals::*member) {
    if (expected.*member == actual.*member) return audit.add_checked(1);
    audit.expect(place(what), expected.*member, actual.*member);
  };
  const auto values = [&](std::string_view what, const std::optional<Decimal>& right,
                          const std::optional<Decimal>& found) {
    if (right == found) return audit.add_checked(1);
    audit.expect_text(place(what), right ? right->str() : "none", found ? found->str() : "none");
  };
  counts("count", &ColumnTotals::count);
  counts("other", &ColumnTotals::other);
  counts("numbers left to the host", &ColumnTotals::deferred);
  values("min", expected.least, actual.least);
  values("max", expected.most, actual.most);
  values("sum", expected.sum, actual.sum);
}

}  // namespace

void audit_totals(const Dataset& dataset, const Totals& expected, const Totals& actual,
                  Audit& audit) {
  for (const auto& [index, right] : expected) {
    const std::string folder = printable(dataset.tree->folders[dataset.tables[index].folder].name);
    const TableTotals& found = actual.at(index);
    audit.expect("rows of " + folder, right.rows, found.rows);
    for (std::size_t column = 0; column < found.columns.size(); ++column) {
      const auto place = [&](std::string_view what) {
        return fmt::format("{} of column {} in {}", what, column + 1, folder);
      };
      audit_column(place, column < right.columns.size() ? right.columns[column] : ColumnTotals(),
                   found.columns[column], audit);
    }
  }
}

Json part_of_answer(const Dataset& dataset, Range units, const Totals& of_device,
                    const Totals& of_host) {
  Groups groups;
  for (std::uint64_t index = units.begin; index < units.end; ++index) {
    const std::uint32_t file = dataset.units[index].file;
    // A file counts in the part that has its first unit.
    const bool starts_file = index == 0 || dataset.units[index - 1].file != file;
    groups[dataset.tree->files[file].folder].files += starts_file ? 1 : 0;
  }
  for (auto& [folder, group] : groups) {
    group.path = dataset.tree->folders[folder].name;
    group.names = dataset.column_names[folder];
    group.totals.columns.resize(group.names.size());
  }
  for (const Totals* totals : {&of_device, &of_host}) {
    for (const auto& [index, found] : *totals) {
      const Table& table = dataset.tables[index];
      TableTotals& to = groups[table.folder].totals;
      to.rows += found.rows;
      for (std::size_t column = 0; column < found.columns.size(); ++column) {
        to.columns[table.folder_columns[column]].add(found.columns[column]);
      }
    }
  }
  Json part = Json::array();
  for (const auto& [folder, group] : groups) part.emplace_back(json_of(group))["folder"] = folder;
  return part;
}

Json merge_parts(const std::vector<Json>& parts) {
  Groups groups;
  for (const Json& part : parts) {
    for (const Json& group : part) add_json(groups[group.at("folder")], group);
  }
  Json answer = {{"groups", Json::array()}};
  for (const auto& [folder, group] : groups) answer["groups"].push_back(json_of(group));
  return answer;
}

Json details_of(const Dataset& dataset) {
  const input::Tree& tree = *dataset.tree;
  Json dialects = Json::array();
  for (const auto& [dialect, use] : dataset.dialects) {
    const input::SourceFile& file = tree.files[use.first_file];
    const std::string& folder = tree.folders[file.folder].name;
    const std::string name = input::to_utf8(std::filesystem::path(file.name).filename().string());
    dialects.push_back({{"dialect", dialect},
                        {"files", use.files},
                        {"first_file", input::join_path(folder == "." ? "" : folder, name)}});
  }
  return {{"host_fields", dataset.host_fields},
          {"dialects", dialects},
          {"notes", dataset.notes.lines()}};
}

}  // namespace twinbench::text
