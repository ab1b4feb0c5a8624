#include "workloads/input/tables/token_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>

#include "platform/files.hpp"
#include "results/text.hpp"
#include "workloads/input/delimited/number.hpp"
#include "workloads/input/tables/extra_rows.hpp"

namespace twinbench::input {
namespace {

constexpr std::size_t kMaxTableCells = 8 << 20;

TokenRow tokens_of(const Row& row, std::uint64_t line) {
  TokenRow tokens{line, {}, row.fields.size()};
  for (std::size_t column = 0, width = row.filled_width(); column < width; ++column) {
    tokens.tokens.push_back(token_of(row.fields[column]));
  }
  return tokens;
}

void read_token_rows(const Excerpt& body, Syntax syntax, TokenTable& table) {
  bool comment_noted = false;
  std::uint64_t line = body.first_line;
  std::size_t cells = 0;
  for (RecordReader reader(body.text, syntax); !reader.done();) {
    const std::size_t begin = reader.offset();
    Row row;
    const Line kind = reader.next([&](std::size_t, Field field) {
      if (++cells > kMaxTableCells) {
        throw body.error(&body.text[begin], fmt::format("the table has more than {} cells",
                                                        format_count(kMaxTableCells)));
      }
      row.fields.push_back(field);
    });
    if (kind != Line::record && kind != Line::comment) {
      throw body.error(&body.text[begin], quote_problem(kind));
    }
    if (kind == Line::comment && !std::exchange(comment_noted, true)) {
      table.notes.push_back(body.place(&body.text[begin]) + std::string(kCommentNote));
    }
    row.text = body.text.substr(begin, reader.offset() - begin);
    if (row.filled_width() > 0 && !is_code_fence(row.text))
      table.rows.push_back(tokens_of(row, line));
    line += count_line_ends(row.text);
  }
}

bool only_numbers(const TokenRow& row) {
  return std::ranges::all_of(row.tokens, could_be_number);
}

// macOS and some editors store ê as e and an accent, so a table pasted together may have both.
void unify_spellings(std::vector<TokenRow>& rows) {
  constexpr std::size_t kMostSpellings = 1 << 20;  // a table with more is refused later
  std::map<std::pair<std::size_t, std::string>, std::string_view> first_spellings;
  for (TokenRow& row : rows) {
    for (std::size_t column = 0; column < row.tokens.size(); ++column) {
      std::string& token = row.tokens[column];
      if (std::ranges::all_of(token, [](unsigned char byte) { return byte < 0x80; })) continue;
      if (first_spellings.size() > kMostSpellings) return;
      const auto [first, is_new] =
          first_spellings.try_emplace({column, canonical_form(token)}, token);
      if (!is_new) token = first->second;
    }
  }
}

// A plan uses each value many times, so a header shows itself by words that no row below has.
struct HeaderEvidence {
  std::optional<std::string> recurring;  // the first of its tokens that is also a value
  std::size_t unique = 0;
  std::size_t unique_where_values_repeat = 0;
  std::size_t width;

  HeaderEvidence(const TokenRow& row, std::span<const TokenRow> below) : width(row.tokens.size()) {
    if (below.empty()) return;
    const auto own = count_tokens(row, below);
    const auto first = count_tokens(below.front(), below);
    const auto last = count_tokens(below.back(), below);
    for (std::size_t at = 0; at < width; ++at) {
      if (row.tokens[at].empty()) continue;
      if (own[at] == 0) {
        ++unique;
        if (at < std::min(first.size(), last.size()) && first[at] > 1 && last[at] > 1) {
          ++unique_where_values_repeat;
        }
      } else if (!recurring) {
        recurring = row.tokens[at];
      }
    }
  }

  // A name may be a value too, as Milk is in a column of Milk and None, but most names are not.
  bool names_columns() const { return !recurring || 2 * unique_where_values_repeat > width; }

  std::string note(const std::string& name, std::uint64_t line, bool taken_as_header) const {
    const std::string place = fmt::format("{}:{}", printable(name), line);
    if (!recurring) {
      return place +
             ": taken as the header, since no other row has its words; if it is data, give "
             "--header no";
    }
    if (taken_as_header) {
      return fmt::format(
          "{}: taken as the header, though {} is also a value below it; if it is data, give "
          "--header no",
          place, cite(*recurring));
    }
    return fmt::format(
        "{}: taken as data, since {} is also a value below it; if it is the header, give "
        "--skip-rows {} --header yes",
        place, cite(*recurring), line - 1);
  }
};

// For a table in which find_heading saw no header. An `N t k v` line may stand above it.
void take_header_of_words(TokenTable& table, Heading& heading, const std::string& name) {
  if (table.rows.empty()) return;
  const std::size_t at = only_numbers(table.rows[0]) ? 1 : 0;
  if (table.rows.size() < at + 3 || only_numbers(table.rows[at])) return;
  if (at == 1 && table.rows[0].tokens.size() != 4) return;
  const TokenRow& first = table.rows[at];
  const HeaderEvidence evidence(first, std::span(table.rows).subspan(at + 1));
  const bool has_number = std::ranges::any_of(first.tokens, could_be_number);
  if (evidence.recurring && (has_number || evidence.unique == 0)) return;
  table.notes.push_back(evidence.note(name, first.line, evidence.names_columns()));
  if (!evidence.names_columns()) return;
  if (at == 1) table.titles.push_back({table.rows[0].line, join(table.rows[0].tokens, " ")});
  table.header = first;
  table.rows.erase(table.rows.begin(), table.rows.begin() + static_cast<std::ptrdiff_t>(at) + 1);
  heading.header.emplace();
}

// The size of a first line `N t k v` that would mislead the search for the table's own heading.
std::size_t size_of_counts_line(const Excerpt& file) {
  const Rows rows = sample_rows(file.text, {kBlanks, true});
  if (rows.size() < 2 || rows[0].fields.size() != 4 || rows[0].numbers() != 4) return 0;
  if (rows[1].fields.size() == 4 && rows[1].numbers() == 4) return 0;
  if (rows[1].fields.size() == 4 && rows.back().numbers() < 4) return 0;
  return rows[0].text.data() + rows[0].text.size() - file.text.data();
}

TokenTable read_table(std::string_view bytes, const std::string& name, const Choices& choices) {
  const std::string decoded = decode_file(bytes, name);
  Excerpt file{name, decoded};
  require_text(file);

  TokenTable table;
  if (const std::size_t size = choices.skip_rows ? 0 : size_of_counts_line(file); size > 0) {
    const std::size_t start = decoded.find_last_of("\r\n", size - 1) + 1;
    table.titles.push_back({file.line_of(&decoded[start]), decoded.substr(start, size - start)});
    file = file.from(size);
  }
  Heading heading = find_heading(file, choices);
  for (const Row& title : heading.titles) {
    table.titles.push_back({file.line_of(title.text.data()), to_utf8(title.text)});
  }
  if (heading.header) {
    table.header = tokens_of(*heading.header, file.line_of(heading.header->text.data()));
  }
  table.notes = heading.notes;
  read_token_rows(file.from(heading.body_offset), heading.syntax, table);
  table.rows.resize(table.rows.size() -
                    std::min<std::size_t>(table.rows.size(), choices.skip_footer.value_or(0)));
  unify_spellings(table.rows);
  if (!choices.skip_footer) leave_out_total(table, name);
  if (!heading.header && !choices.header) take_header_of_words(table, heading, name);
  if (!choices.skip_rows) leave_out_units(table, name);
  table.dialect = describe_dialect(find_byte_order_mark(bytes), decoded, heading, '.');
  return table;
}

}  // namespace

TokenTable parse_token_table(std::string_view bytes, const std::string& name,
                             const Request& request) {
  Choices choices = read_choices(request);
  choices.any_tokens = true;
  if (!choices.decimal) choices.decimal = '.';
  TokenTable table = read_table(bytes, name, choices);
  if (choices.header || !table.header) return table;
  // One word makes a row of numbers look like a header. Left out, it could hide a missing tuple.
  const HeaderEvidence evidence(*table.header, table.rows);
  if (!evidence.recurring) return table;
  const std::string note = evidence.note(name, table.header->line, evidence.names_columns());
  if (!evidence.names_columns()) {
    choices.header = false;
    table = {};  // so that two are never held
    table = read_table(bytes, name, choices);
  }
  if (std::ranges::find(table.notes, note) == table.notes.end()) table.notes.push_back(note);
  return table;
}

TokenTable read_token_table(const std::filesystem::path& path, const Request& request) {
  return parse_token_table(platform::read_file(path, kMaxTableBytes), path.string(), request);
}

}  // namespace twinbench::input
