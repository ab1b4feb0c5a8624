#include "workloads/input/delimited/spelling.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

#include "workloads/input/delimited/number.hpp"
#include "workloads/input/encoding.hpp"
#include "workloads/input/excerpt.hpp"

namespace twinbench::input {
namespace {

std::string_view symbol_in(std::string_view name) {
  constexpr auto kNowhere = std::string_view::npos;
  if (name.ends_with(']') || name.ends_with(')')) {
    const std::size_t open = name.rfind(name.back() == ']' ? '[' : '(');
    if (open == kNowhere) return {};
    const std::string_view within = trim(name.substr(open + 1, name.size() - open - 2));
    return within.starts_with("in ") ? within.substr(3) : within;
  }
  if (const std::size_t at = name.rfind(" in "); at != kNowhere) return name.substr(at + 4);
  if (name.ends_with('%')) return "%";
  if (const std::size_t at = name.rfind('_'); at != kNowhere) return name.substr(at + 1);
  if (const std::size_t at = name.find('/'); at != kNowhere) return trim(name.substr(at + 1));
  // Any other last word may be part of a name, as in `Block A` above 12A.
  const std::string_view last = name.substr(name.rfind(' ') + 1);
  return is_currency_sign(last) ? last : std::string_view();
}

void remove_symbol(std::string& text, std::string_view symbol) {
  if (text.ends_with(symbol)) {
    text.resize(text.size() - symbol.size());
    for (const std::string_view space : {" ", "\u00A0", "\u202F", "\u2009", "\xA0"}) {
      while (text.ends_with(space)) text.resize(text.size() - space.size());
    }
    return;
  }
  const std::size_t at = text.starts_with('-') ? 1 : 0;
  if (text.compare(at, symbol.size(), symbol) == 0 && is_currency_sign(symbol)) {
    text.erase(at, text.find_first_not_of(' ', at + symbol.size()) - at);
  }
}

}  // namespace

UnitSymbols unit_symbols_in(const Row& header) {
  UnitSymbols symbols;
  for (std::size_t column = 0; column < header.fields.size(); ++column) {
    const std::string_view symbol = symbol_in(header.fields[column].text);
    // `Sales (000)` names a scale, whose digits are not to be cut from a number.
    if (symbol.empty() || symbol.find_first_of("0123456789.,") == 0) continue;
    symbols.resize(column);
    symbols.emplace_back(symbol);
  }
  return symbols;
}

std::optional<std::string> plain_spelling(std::string_view field, std::string_view symbol) {
  const bool has_symbol = !symbol.empty() && field.find(symbol) != std::string_view::npos;
  if (!has_symbol && !may_hold_other_signs(field)) return std::nullopt;
  if (read_number(field, '.') || read_number(field, ',')) return std::nullopt;
  std::string plain = with_plain_signs(field);
  if (has_symbol) remove_symbol(plain, symbol);
  if (!read_number(plain, '.') && !read_number(plain, ',')) return std::nullopt;
  return plain;
}

bool respell_numbers(std::span<char> records, Syntax syntax, const UnitSymbols& symbols) {
  const std::string_view text(records.data(), records.size());
  if (symbols.empty() && !may_hold_other_signs(text) && text.find('`') == text.npos) return false;
  bool changed = false;
  const auto replace = [&](std::string_view written, std::string plain) {
    plain.resize(written.size(), ' ');
    std::ranges::copy(plain, records.begin() + (written.data() - text.data()));
    changed = true;
  };
  for (RecordReader reader(text, syntax); !reader.done();) {
    const std::size_t begin = reader.offset();
    reader.next([&](std::size_t column, const Field& field) {
      auto plain = plain_spelling(field.text,
                                  column < symbols.size() ? symbols[column] : std::string_view());
      if (plain) replace(field.text, std::move(*plain));
    });
    const std::string_view record = text.substr(begin, reader.offset() - begin);
    if (is_code_fence(record)) replace(trim(record), "");
  }
  return changed;
}

}  // namespace twinbench::input
