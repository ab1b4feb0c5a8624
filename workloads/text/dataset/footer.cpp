#include "workloads/text/dataset/footer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "workloads/input/delimited/records.hpp"
#include "workloads/input/delimited/sample.hpp"
#include "workloads/input/delimited/spelling.hpp"
#include "workloads/input/delimited/summary_label.hpp"
#include "workloads/input/encoding.hpp"
#include "workloads/text/answer/totals.hpp"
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

bool has_label(const input::Row& row, bool (*is_label)(std::string_view)) {
  return std::ranges::any_of(row.fields, is_label, &input::Field::text);
}

// One of a file's last rows.
struct LastRow {
  std::size_t unit = 0;
  Unit above;  // that unit, cut before the row
  std::uint64_t line = 0;
  std::string cited;
  TableTotals numbers;
  bool says_total = false;
  bool says_summary = false;
  bool starts_empty = false;

  bool has_numbers() const {
    return std::ranges::any_of(numbers.columns, [](const auto& each) { return each.count > 0; });
  }
};

// Of a row's numbers other than 0, how many are the sum of their column.
struct Agreement {
  std::size_t sums = 0;
  std::size_t others = 0;

  Agreement(const TableTotals& row, const TableTotals& above) {
    for (std::size_t at = 0; at < row.columns.size(); ++at) {
      if (row.columns[at].sum == Decimal()) continue;
      const bool agrees = at < above.columns.size() && above.columns[at].sum == row.columns[at].sum;
      ++(agrees ? sums : others);
    }
  }
};

class FooterFinder {
 public:
  FooterFinder(FileSurvey& survey, const input::Tree& tree, const input::Excerpt& body,
               const Checkpoint& checkpoint)
      : survey_(survey), tree_(tree), body_(body), checkpoint_(checkpoint) {}

  void skip(std::size_t count) {
    if (const auto rows = last_rows(count); !rows.empty()) survey_.units = units_above(rows.back());
  }

  void find() {
    constexpr std::size_t kMostFooterRows = 8;
    std::vector<LastRow> rows = last_rows(kMostFooterRows);
    if (rows.empty()) return;
    // Remarks without numbers, such as a source, may follow a total.
    std::size_t count = 0;
    for (std::size_t at = 0; at < rows.size(); ++at) {
      if (!rows[at].has_numbers()) continue;
      if (!rows[at].says_summary) break;
      count = at + 1;
    }
    note_total_among_data(rows, count > 0 ? rows[count - 1].line : rows[0].line + 1);
    if (count == 0) return note_sums_without_label(rows[0]);
    rows.resize(count);
    settle_labelled(rows);
  }

 private:
  // The very last first.
  std::vector<LastRow> last_rows(std::size_t wanted) const {
    std::vector<LastRow> rows;
    for (std::size_t index = survey_.units.size(); index-- > 0 && rows.size() < wanted;) {
      checkpoint_();
      Unit as_written = survey_.units[index];
      as_written.respelling = nullptr;
      const std::string text = read_text(tree_, as_written);
      const input::Excerpt records{body_.file, text, as_written.first_line};
      std::size_t end = text.size();
      std::uint64_t line = records.line_of(text.data() + end);
      for (const std::size_t start :
           starts_of_last_rows(records, as_written.syntax, wanted - rows.size())) {
        const std::string_view record = records.text.substr(start, end - start);
        line -= input::count_line_ends(record);
        end = start;
        LastRow& row = rows.emplace_back(read_row({body_.file, record, line}, index));
        row.above.text_bytes = start;
        row.above.file_bytes = as_written.encoding == input::Encoding::bytes
                                   ? start
                                   : input::utf16_size(records.text.substr(0, start));
      }
    }
    return rows;
  }

  LastRow read_row(const input::Excerpt& record, std::size_t index) const {
    const Unit& unit = survey_.units[index];
    const input::Row row = input::sample_rows(record.text, unit.syntax).at(0);
    std::string plain(row.text);
    if (unit.respelling) input::respell_numbers(plain, unit.syntax, *unit.respelling);
    return {.unit = index,
            .above = unit,
            .line = record.first_line,
            .cited = fmt::format("{}: {}", record.place(record.text.data()), input::cite(row.text)),
            .numbers = all_totals_of({record.file, plain, record.first_line}, unit),
            .says_total = has_label(row, input::is_total_label),
            .says_summary = has_label(row, input::is_summary_label),
            .starts_empty = row.fields[0].text.empty()};
  }

  std::vector<Unit> units_above(const LastRow& row) const {
    std::vector<Unit> units = survey_.units;
    units.resize(row.unit);
    if (units.empty() || row.above.text_bytes > 0) units.push_back(row.above);
    return units;
  }

  TableTotals totals_above(const LastRow& row) const {
    TableTotals totals;
    for (const Unit& unit : units_above(row)) {
      checkpoint_();
      totals.add(all_totals_of({body_.file, read_text(tree_, unit), unit.first_line}, unit));
    }
    return totals;
  }

  // Most numbers must agree, not all: a total row often holds a mean or a rate too.
  void settle_labelled(const std::vector<LastRow>& footer) {
    const LastRow& first = footer.back();
    const TableTotals above = totals_above(first);
    const bool proven = std::ranges::any_of(footer, [&](const LastRow& row) {
      const Agreement found(row.numbers, above);
      return row.says_total && found.sums > found.others;
    });
    if (proven) {
      survey_.units = units_above(first);
      survey_.notes.push_back(
          fmt::format("{}{} left out as the total of the rows above; if it is data, give "
                      "--skip-footer 0",
                      first.cited, footer.size() > 1 ? " and the rows below it were" : " was"));
    } else if (above.rows > 0) {
      survey_.notes.push_back(
          fmt::format("{} was taken as data; if it sums up the rows above, give --skip-footer {}",
                      first.cited, footer.size()));
    }
  }

  // Adding up reads the file again, which a large one is spared unless its last row stands out.
  void note_sums_without_label(const LastRow& row) {
    constexpr std::uint64_t kSmallBytes = 64 << 10;
    constexpr std::uint64_t kRowsThatRuleOutChance = 3;
    const bool small = tree_.files[row.above.file].stamp.size <= kSmallBytes;
    if (!row.has_numbers() || !(small || row.starts_empty)) return;
    const TableTotals above = totals_above(row);
    const Agreement found(row.numbers, above);
    if (above.rows < kRowsThatRuleOutChance || found.sums == 0 || found.others > 0) return;
    survey_.notes.push_back(fmt::format(
        "{} was taken as data, though it holds the sums of the rows above; if it is their total, "
        "give --skip-footer 1",
        row.cited));
  }

  // Subtotals, and a total above its rows. They are looked for at both ends of the file.
  void note_total_among_data(const std::vector<LastRow>& last, std::uint64_t footer_line) {
    const auto note = [&](const std::string& cited) {
      survey_.notes.push_back(cited +
                              " was taken as data; if it is a total, remove such rows, or their "
                              "numbers count twice");
    };
    for (const input::Row& row : input::sample_rows(body_.text, survey_.units[0].syntax)) {
      if (!row.has_digit() || !has_label(row, input::is_total_label)) continue;
      if (body_.line_of(row.text.data()) >= footer_line) return;
      return note(fmt::format("{}: {}", body_.place(row.text.data()), input::cite(row.text)));
    }
    for (const LastRow& row : last) {
      if (row.says_total && row.has_numbers() && row.line < footer_line) return note(row.cited);
    }
  }

  FileSurvey& survey_;
  const input::Tree& tree_;
  const input::Excerpt& body_;
  const Checkpoint& checkpoint_;
};

}  // namespace

void leave_out_footer(FileSurvey& survey, const input::Tree& tree, const input::Excerpt& body,
                      std::optional<std::uint64_t> skip_footer, const Checkpoint& checkpoint) {
  FooterFinder finder(survey, tree, body, checkpoint);
  if (skip_footer) {
    finder.skip(*skip_footer);
  } else {
    finder.find();
  }
}

}  // namespace twinbench::text
