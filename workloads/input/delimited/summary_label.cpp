#include "workloads/input/delimited/summary_label.hpp"

#include <algorithm>
#include <ranges>
#include <string>
#include <unordered_set>

#include "workloads/input/delimited/number.hpp"
#include "workloads/input/encoding.hpp"

namespace twinbench::input {
namespace {

// Every word of a file comes here, and searching a list of bytes would take several times as long.
bool is_mark(char byte) {
  return byte == ' ' || byte == ':' || byte == '.' || byte == '*' || byte == '=' || byte == '-' ||
         byte == '(' || byte == ')' || byte == '[' || byte == ']';
}

bool is_break(char byte) {
  return byte == ' ' || byte == ':' || byte == '-' || byte == '(' || byte == '/';
}

// In lower case and without the marks around it. It is empty if the field can be no label.
std::string bare_label(std::string_view field) {
  constexpr std::size_t kLongest = 60;
  if (field.size() > kLongest) return {};
  while (!field.empty() && is_mark(field.front())) field.remove_prefix(1);
  while (!field.empty() && is_mark(field.back())) field.remove_suffix(1);
  if (!is_ascii(field)) return loose_form(to_utf8(field));
  std::string label(field);
  for (char& byte : label) byte |= is_letter(byte) ? 0x20 : 0;
  return label;
}

using Words = std::unordered_set<std::string_view>;

Words words_of(std::string_view list) {
  Words words;
  for (const auto word : std::views::split(list, ' ')) words.emplace(word.begin(), word.end());
  return words;
}

bool is_among(const Words& words, std::string_view word) {
  return !word.empty() && !is_digit(word[0]) && words.contains(word);
}

}  // namespace

bool is_total_label(std::string_view field) {
  static const Words kTotals = words_of(
      "total totals subtotal subtotals subtotale subtotaal sum summe gesamt gesamtsumme "
      "gesamtergebnis"
      " insgesamt zwischensumme totaux delsumma somme totale totaal eindtotaal totalt suma summa"
      " soma razem ogółem celkem yhteensä összesen toplam σύνολο итого итог всего 合計 合计 总计"
      " 總計 総計 小計 小计 합계 총계 average mean mittelwert durchschnitt moyenne promedio");
  const std::string label = bare_label(field);
  const std::string_view first(label.begin(), std::ranges::find_if(label, is_break));
  const std::string_view last(std::find_if(label.rbegin(), label.rend(), is_break).base(),
                              label.end());
  // German joins its words: Gesamtbetrag, Rechnungssumme.
  return label.starts_with("gesamt") || label.ends_with("summe") || is_among(kTotals, first) ||
         (last.size() < label.size() && is_among(kTotals, last));
}

bool is_summary_label(std::string_view field) {
  static const Words kStatistics = words_of(
      "all overall avg median min max minimum maximum count rows records std stdev среднее 平均");
  return is_total_label(field) || is_among(kStatistics, bare_label(field)) || field.ends_with(':');
}

}  // namespace twinbench::input
