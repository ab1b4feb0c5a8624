#include "workloads/text/dataset/footer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "workloads/input/delimited/summary_label.hpp"
#include "workloads/input/encoding.hpp"
#include "workloads/text/reference.hpp"

namespace twinbench::text {
namespace {

// Where the last rows of some records start, the very last first.
std::vector<std::size_t> starts_of_last_rows(const input::Excerpt& records, input::Syntax syntax,
                                             std::size_t wanted) {
  const std::string_view text = records.text;
  // Without quotes any line starts a record, so only the end need be read.
  for (std::size_t reach = text.find('"') == text.npos ? 1024 : text.size();; reach *= 8) {
    const std::size_t from =
        reach >= text.size() ? 0 : text.find_last_of("\r\n", text.size() - reach) + 1;
    std::vector<std::size_t> starts;
    for (input::RecordReader reader(text.substr(from), syntax); !reader.done();) {
      const std::size_t start = from + reader.offset();
      bool filled = false;
      const input::Line line = reader.next(
          [&](std::size_t, const input::Field& field) { filled |= !field.text.empty(); });
      if (line != input::Line::record && line != input::Line::comment) {
        throw records.error(&text[start], quote_problem(line));
      }
      const std::string_view record = text.substr(start, from + reader.offset() - start);
      if (filled && !input::is_code_fence(record)) starts.push_back(start);
    }
    if (starts.size() < wanted && from > 0) continue;
    std::ranges::reverse(starts);
    starts.resize(std::min(starts.size(), wanted));
    return starts;
  }
}

// With the numbers that the host adds.
TableTotals all_totals_of(const input::Excerpt& records, const Unit& unit) {
  ParsedText parsed = parse_on_host(records, unit.syntax, unit.decimal);
  parsed.of_device.add(parsed.of_host);
  return std::move(parsed.of_device);
}

// One of a file's first or last rows.
struct EdgeRow {
  std::size_t unit = 0;
  Unit above;  // that unit, cut before the row
  std::string cited;
  TableTotals numbers;
  bool says_total = false;
  bool says_summary = false;
  bool is_remark = false;
  bool has_amount = false;
};

// Of a row's numbers other than 0, how many more are the sum of their column than are not. Not all
// need be: a total row often holds a mean or a rate too.
int agreement(const TableTotals& row, const TableTotals& above) {
  int margin = 0;
  for (std::size_t at = 0; at < row.columns.size(); ++at) {
    if (row.columns[at].sum == Decimal()) continue;
    margin += at < above.columns.size() && above.columns[at].sum == row.columns[at].sum ? 1 : -1;
  }
  return margin;
}

struct FooterFinder {
  FileSurvey& survey;
  const input::Tree& tree;
  std::string_view path;
  const Checkpoint& checkpoint;

  void find() {
    constexpr std::size_t kMostFooterRows = 8;
    std::vector<EdgeRow> rows = last_rows(kMostFooterRows);
    // Remarks, such as a source, may follow the data or its total.
    std::size_t remarks = 0;
    const input::Choices& choices = survey.units[0].rule->choices;
    while (remarks + 1 < rows.size() && rows[remarks].is_remark && !choices.keep_odd_rows)
      ++remarks;
    std::size_t count = 0;
    for (std::size_t at = remarks; at < rows.size() && choices.keep_totals != true; ++at) {
      if (!rows[at].has_amount) continue;
      if (!rows[at].says_summary) break;
      count = at + 1;
    }
    if (count > 0)
      return settle_labelled(std::span(rows).first(count), choices.keep_totals == false);
    if (choices.keep_totals != true && !rows.empty()) require_no_sums(rows, remarks);
    if (remarks > 0) cut(rows[remarks - 1], "remarks");
  }

  // Statistical tables often start with their total, under any label.
  void settle_first_row() {
    constexpr std::size_t kRowsToLookAt = 8;
    Unit& unit = survey.units[0];
    const std::optional<bool> keep = unit.rule->choices.keep_totals;
    if (keep == true) return;
    std::string room;
    const std::string_view text = written_text(tree, unit, room);
    const input::Excerpt records{path, text, unit.first_line};
    std::vector<EdgeRow> rows;
    std::size_t end_of_first = 0;
    for (input::RecordReader reader(text, unit.syntax);
         !reader.done() && rows.size() < kRowsToLookAt;) {
      const std::size_t start = reader.offset();
      reader.next([](std::size_t, const input::Field&) {});
      const std::string_view record = records.text.substr(start, reader.offset() - start);
      if (input::sample_rows(record, unit.syntax).empty()) continue;
      rows.push_back(read_row({path, record, records.line_of(record.data())}, 0));
      if (rows.size() == 1) end_of_first = reader.offset();
    }
    if (rows.empty() || rows[0].says_total || !stands_out(rows)) return;
    std::vector<Unit> below = survey.units;
    const std::string_view first = records.text.substr(0, end_of_first);
    const std::size_t bytes =
        unit.encoding == input::Encoding::bytes ? first.size() : input::utf16_size(first);
    below[0].offset += bytes;
    below[0].file_bytes -= bytes;
    below[0].text_bytes -= first.size();
    below[0].first_line += input::count_line_ends(first);
    if (!adds_up(rows[0], totals_of(below))) return;
    if (!keep) {
      throw InputError(rows[0].cited +
                       " is the sum of the rows below; give --totals skip or --totals keep");
    }
    survey.units = below;
  }

  // The very last first.
  std::vector<EdgeRow> last_rows(std::size_t wanted) const {
    std::vector<EdgeRow> rows;
    for (std::size_t index = survey.units.size(); index-- > 0 && rows.size() < wanted;) {
      checkpoint();
      const Unit& unit = survey.units[index];
      std::string room;
      const std::string_view text = written_text(tree, unit, room);
      const input::Excerpt records{path, text, unit.first_line};
      std::size_t end = text.size();
      std::uint64_t line = records.line_of(text.data() + end);
      for (const std::size_t start :
           starts_of_last_rows(records, unit.syntax, wanted - rows.size())) {
        const std::string_view record = records.text.substr(start, end - start);
        line -= input::count_line_ends(record);
        end = start;
        EdgeRow& row = rows.emplace_back(read_row({path, record, line}, index));
        row.above.text_bytes = start;
        row.above.file_bytes = unit.encoding == input::Encoding::bytes
                                   ? start
                                   : input::utf16_size(records.text.substr(0, start));
      }
    }
    return rows;
  }

  EdgeRow read_row(const input::Excerpt& record, std::size_t index) const {
    const Unit& unit = survey.units[index];
    const input::Row row = input::sample_rows(record.text, unit.syntax).at(0);
    std::string plain(row.text);
    input::respell_numbers(plain, unit.syntax, unit.rule->symbols);
    // A row that was cut short has few words.
    const input::Contents found = unit.rule->body.contents(row);
    const bool is_prose = found.numbers == 0 || found.words > found.numbers;
    return {.unit = index,
            .above = unit,
            .cited = fmt::format("{}: {}", record.place(record.text.data()), input::cite(row.text)),
            .numbers = all_totals_of({record.file, plain, record.first_line}, unit),
            .says_total = row.count(input::is_total_label) > 0,
            .says_summary = row.count(input::is_summary_label) > 0,
            .is_remark = (is_prose || row.filled_width() == 1) && unit.rule->body.is_remark(row),
            .has_amount = row.has_amount()};
  }

  std::vector<Unit> units_above(const EdgeRow& row) const {
    std::vector<Unit> units = survey.units;
    units.resize(row.unit);
    if (units.empty() || row.above.text_bytes > 0) units.push_back(row.above);
    return units;
  }

  TableTotals totals_of(const std::vector<Unit>& units) const {
    TableTotals totals;
    for (const Unit& unit : units) {
      checkpoint();
      totals.add(all_totals_of({path, read_text(tree, unit), unit.first_line}, unit));
    }
    return totals;
  }

  void cut(const EdgeRow& first, std::string_view as) {
    survey.units = units_above(first);
    survey.notes.push_back(fmt::format(
        "{} and any rows below it were left out as {}; if they are data, give --skip-footer 0",
        first.cited, as));
  }

  [[noreturn]] static void refuse(const EdgeRow& first, std::size_t rows) {
    throw InputError(fmt::format(
        "{} may sum up the rows above; give --skip-footer {} if it does, or --totals keep",
        first.cited, rows));
  }

  void settle_labelled(std::span<const EdgeRow> footer, bool skip_totals) {
    const EdgeRow& first = footer.back();
    const TableTotals above = totals_of(units_above(first));
    const bool proven = std::ranges::any_of(footer, [&](const EdgeRow& row) {
      return row.says_total &&
             (agreement(row.numbers, above) > 0 || (skip_totals && first.says_total));
    });
    if (proven) return cut(first, "totals");
    // The rule refuses a labelled total, or a subtotal above it, which is the likelier cause.
    if (!first.says_total) refuse(first, footer.size());
  }

  // Adding up reads the file again, which a large one is spared unless a number of the first of
  // these rows outweighs its neighbours'.
  bool stands_out(std::span<const EdgeRow> rows) const {
    constexpr std::uint64_t kSmallBytes = 64 << 10;
    const EdgeRow& row = rows[0];
    bool suspect = tree.files[row.above.file].stamp.size <= kSmallBytes;
    for (std::size_t column = 0; column < row.numbers.columns.size() && !suspect; ++column) {
      double excess = 0;
      for (const EdgeRow& each : rows) {
        if (column >= each.numbers.columns.size()) continue;
        excess +=
            (&each == &row ? 1 : -1) * std::abs(each.numbers.columns[column].sum.divided_by(1));
      }
      suspect = excess > 0;
    }
    return suspect;
  }

  static bool adds_up(const EdgeRow& row, const TableTotals& others) {
    constexpr std::uint64_t kRulesOutChance = 4;  // rows and sums together
    const int margin = agreement(row.numbers, others);
    return margin > 0 && others.rows > 1 && others.rows + margin >= kRulesOutChance;
  }

  void require_no_sums(std::span<const EdgeRow> rows, std::size_t at) const {
    if (stands_out(rows.subspan(at)) && adds_up(rows[at], totals_of(units_above(rows[at]))))
      refuse(rows[at], at + 1);
  }
};

}  // namespace

void leave_out_footer(FileSurvey& survey, const input::Tree& tree, std::string_view path,
                      std::optional<std::uint64_t> skip_footer, const Checkpoint& checkpoint) {
  FooterFinder finder{survey, tree, path, checkpoint};
  if (!skip_footer) {
    finder.find();
  } else if (const auto rows = finder.last_rows(*skip_footer); !rows.empty()) {
    survey.units = finder.units_above(rows.back());
  }
  finder.settle_first_row();
}

}  // namespace twinbench::text
