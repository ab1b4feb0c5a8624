#include "workloads/text/dataset/remarks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "results/text.hpp"
#include "workloads/input/delimited/number.hpp"

namespace twinbench::text {
namespace {

// Such as (3.5), 12 kg or $5, but not a name, a date or a time.
bool looks_like_number(std::string_view word) {
  const auto twice = [&](char mark) { return std::ranges::count(word, mark) >= 2; };
  const bool is_name = (word[0] | 0x20) >= 'a' && (word[0] | 0x20) <= 'z';
  return !is_name && std::ranges::any_of(word, input::is_digit) &&
         word.find(':') == std::string_view::npos && !twice('-') && !twice('/') && !twice('.');
}

void note_tables_without_header(Dataset& dataset) {
  for (const Table& table : dataset.tables) {
    const auto& names = dataset.column_names[table.folder];
    if (table.names.empty() && table.width > 0 &&
        std::ranges::any_of(names, [](const std::string& name) { return !name.empty(); })) {
      dataset.notes.add(
          fmt::format("{}: some files have no header; their columns were matched by position",
                      printable(dataset.tree->folders[table.folder].name)));
    }
  }
}

}  // namespace

UnitRemarks remark_on(const input::Excerpt& records, const ParsedText& parsed) {
  UnitRemarks remarks;
  if (parsed.first_comment != nullptr) {
    remarks.notes.push_back(records.place(parsed.first_comment) + std::string(input::kCommentNote));
  }
  if (parsed.first_ragged_row != nullptr) {
    remarks.notes.push_back(records.place(parsed.first_ragged_row) +
                            ": has another number of fields than the rows above; fields were "
                            "matched to columns from the left");
  }
  // In the order of the text, so that its lines are counted once.
  std::multimap<const char*, std::uint32_t> columns;
  for (std::uint32_t column = 0; column < parsed.first_words.size(); ++column) {
    if (!parsed.first_words[column].empty())
      columns.emplace(parsed.first_words[column].data(), column);
  }
  input::Excerpt rest = records;
  for (const auto& [start, column] : columns) {
    const std::string_view word = parsed.first_words[column];
    rest = rest.from(start - rest.text.data());
    remarks.words.push_back({column, fmt::format("{}: {}", rest.place(start), input::cite(word)),
                             looks_like_number(word)});
  }
  return remarks;
}

void Remarks::add(const Unit& unit, const UnitRemarks& remarks, input::Notes& notes) {
  if (!remarks.notes.empty() && unit.file != noted_file_) {
    notes.add(remarks.notes);
    noted_file_ = unit.file;
  }
  for (const UnitRemarks::Word& word : remarks.words) {
    words_.try_emplace({unit.table, word.column}, word);
  }
}

void Remarks::finish(Dataset& dataset) const {
  for (const auto& [key, word] : words_) {
    const ColumnTotals& totals = dataset.reference->of_device.at(key.first).columns[key.second];
    // A column of names is no surprise.
    if (totals.count + totals.deferred == 0 && !word.looks_like_number) continue;
    dataset.notes.add(fmt::format("{} in column {} is not a number; such fields count as other",
                                  word.cited, key.second + 1));
  }
  note_tables_without_header(dataset);
  if (dataset.host_fields > 0) {
    dataset.notes.add(fmt::format("the host added {} of more than {} digits; that was not timed",
                                  count_of(dataset.host_fields, "number"), input::kWordDigits));
  }
}

}  // namespace twinbench::text
