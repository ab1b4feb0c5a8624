#include "workloads/input/delimited/spelling.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>

#include "platform/vectorised.hpp"
#include "workloads/input/delimited/number.hpp"
#include "workloads/input/encoding.hpp"
#include "workloads/input/excerpt.hpp"

namespace twinbench::input {
namespace {

constexpr auto kNowhere = std::string_view::npos;

bool reads(std::string_view text) {
  return read_number(text, '.') || (!text.ends_with(',') && read_number(text, ','));
}

void replace_all(std::string& text, std::initializer_list<std::string_view> any, const char* with) {
  for (const std::string_view each : any) {
    for (std::size_t at = 0; (at = text.find(each, at)) != kNowhere;) {
      text.replace(at, each.size(), with);
    }
  }
}

// In UTF-8, with ASCII for typeset signs and spaces, and for full-width digits.
std::string in_plain_letters(std::string_view field) {
  if (is_ascii(field)) return std::string(field);
  std::string text = narrow_form(to_utf8(field));
  replace_all(text, {"\u2212", "\u2010", "\u2011", "\u2012", "\u2013", "\u2014", "\uFE63"}, "-");
  replace_all(text, {"\u00A0", "\u202F", "\u2009", "\u2019"}, " ");
  return text;
}

// A unit such as `kg`, `m/s`, `sq ft` or `m2`, and not the rest of a date, a name or a code.
bool could_follow_number(std::string_view rest, bool after_fraction) {
  constexpr std::string_view kOfDates =
      " Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec AM PM am pm st nd rd th"
      " January February March April June July August Sept September October November December ";
  if (rest.empty()) return true;
  if (rest[0] == '-' || rest[0] == '_' || rest.find_first_of(":;,|\t") != kNowhere) return false;
  if (kOfDates.find(' ' + std::string(rest) + ' ') != kNowhere) return false;
  if (rest[0] >= 'A' && rest[0] <= 'Z' && rest.find(' ') != kNowhere) return false;
  const std::size_t digit = rest.find_first_of("0123456789");
  return digit == kNowhere || (digit > 0 && (after_fraction || rest[digit - 1] == 'm' ||
                                             rest[digit - 1] == 's' || rest[digit - 1] == '^'));
}

// Quicker still: whether it lacks all that the next test looks for, and much else.
TWINBENCH_VECTORISED bool is_bare(std::string_view text) {
  constexpr std::size_t kBlock = 4096;
  for (; text.size() > 1; text.remove_prefix(std::min(kBlock, text.size() - 1))) {
    const std::size_t size = std::min(kBlock, text.size() - 1);
    std::uint8_t above_space = 0xFF, highest = 0, before_minus = 0;
    for (std::size_t at = 0; at < size; ++at) {
      const std::uint8_t before = text[at], byte = text[at + 1];
      above_space = std::min<std::uint8_t>(above_space, byte - ' ');
      highest = std::max(highest, byte);
      before_minus |= before & (byte == '-' ? 0xFF : 0);
    }
    // Every digit has the bit 0x10.
    if (above_space <= '(' - ' ' || highest >= '`' || (before_minus & 0x10) != 0) return false;
  }
  return true;
}

// A quick test, so that plain files are passed over. The loop runs on whole vectors.
TWINBENCH_VECTORISED bool may_need_respelling(std::string_view text, char separator) {
  const auto digit = [&](std::size_t at) {
    return static_cast<unsigned char>(text[at] - '0') < 10;
  };
  const char space = separator == kBlanks ? '\'' : ' ';
  constexpr std::size_t kReach = 4;
  unsigned char found = 0;
  for (std::size_t at = is_bare(text) ? text.size() : 1; at + kReach <= text.size(); ++at) {
    const char byte = text[at];
    const int groups = ((byte == space) | (byte == '\'')) & digit(at + 2) & digit(at + 3);
    const int negates = (byte == '-') & !digit(at + 1);
    found |= (byte & 0x80) | (byte == '(') | (byte == '`') | (digit(at - 1) & (groups | negates));
  }
  const std::string_view end = text.substr(text.size() - std::min(text.size(), kReach));
  return found != 0 || text.size() <= kReach || text[0] == '(' || (text[0] & 0x80) != 0 ||
         std::ranges::any_of(
             end, [](char byte) { return byte == '`' || (byte < '.' && !is_line_end(byte)); });
}

}  // namespace

std::optional<Amount> read_amount(std::string_view field) {
  if (reads(field)) return Amount{std::string(field), ""};
  const std::string text = in_plain_letters(field);
  if (reads(text)) return Amount{text, ""};
  std::size_t first = text.find_first_of("0123456789");
  if (first == kNowhere) return std::nullopt;
  std::size_t end = first;
  while (end < text.size() &&
         (is_digit(text[end]) || text[end] == '.' || text[end] == ',' ||
          (is_digit(text[end + 1]) && (text[end] == ' ' || text[end] == '\'')))) {
    ++end;
  }
  if (first > 0 && text[first - 1] == '.' && (first == 1 || !is_letter(text[first - 2]))) --first;
  std::string before = text.substr(0, first), after = text.substr(end);
  std::string number = text.substr(first, end - first);
  replace_all(number, {" ", "'"}, "\xA0");
  // `10,-` is a round price, and `AB-1` a code.
  int signs = 0;
  if (before.find('(') != kNowhere && std::erase(after, ')') > 0) signs += std::erase(before, '(');
  if (!before.empty() && !is_letter(before[0])) signs += std::erase(before, '-');
  if (before.ends_with(" -")) signs += std::erase(before, '-');
  if (is_digit(number.back()) && (after.ends_with('-') || after.starts_with("- "))) {
    signs += std::erase(after, '-');
  }
  const std::size_t pluses = std::erase(before, '+');
  const std::string_view lead = trim(before), rest = trim(after);
  const bool is_bound = lead.find_first_not_of("<>=~'\u2264\u2265\u2248\u00B1") == kNowhere;
  const bool is_dotted = !reads(number) && number.find(',') == kNowhere;
  const bool has_fraction = number.find_first_of(".,") < number.size() - 1;
  // Capitals before two decimals, as in RM10.50, may be a currency that is not listed.
  const bool is_price =
      lead.size() <= 3 && number.size() > 3 && number.find_last_of(".,") == number.size() - 3 &&
      std::ranges::all_of(lead, [](char byte) { return byte >= 'A' && byte <= 'Z'; });
  if (signs + pluses > 1 || is_dotted || !(is_bound || is_price || is_currency(lead)))
    return std::nullopt;
  if (rest != "-" && !could_follow_number(rest, has_fraction)) return std::nullopt;
  return Amount{(signs > 0 ? "-" : "") + number, std::string(lead) + std::string(rest)};
}

bool is_currency(std::string_view symbol) {
  constexpr std::string_view kNames =
      " USD EUR GBP JPY CHF CAD AUD NZD CNY INR BRL MXN SEK NOK DKK PLN CZK HUF RON RUB TRY ZAR"
      " HKD SGD TWD KRW IDR THB AED ILS kr kr. Fr. Ft Rp Rs Rs. zł Kč руб руб. 円 元 ";
  if (symbol.empty()) return false;
  if (symbol.size() <= 3 && symbol.ends_with('$'))
    return std::all_of(symbol.begin(), symbol.end() - 1, is_letter);
  return kNames.find(' ' + std::string(symbol) + ' ') != kNowhere ||
         ((symbol[0] & 0x80) != 0 && is_currency_sign(symbol));
}

bool could_be_number(std::string_view field) {
  if (reads(field)) return true;
  const auto amount = read_amount(field);
  return amount && reads(amount->number) && (amount->symbol.empty() || is_currency(amount->symbol));
}

std::string_view symbol_in(std::string_view name) {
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
  return is_currency(last) ? last : std::string_view();
}

bool may_respell(std::string_view records, Syntax syntax, const Symbols& symbols) {
  return !symbols.empty() || may_need_respelling(records, syntax.separator);
}

bool respell_numbers(std::span<char> records, Syntax syntax, const Symbols& symbols) {
  const std::string_view text(records.data(), records.size());
  if (!may_respell(text, syntax, symbols)) return false;
  bool changed = false;
  const auto replace = [&](std::string_view written, std::string plain) {
    plain.resize(written.size(), ' ');
    std::ranges::copy(plain, records.begin() + (written.data() - text.data()));
    changed = true;
  };
  for (RecordReader reader(text, syntax); !reader.done();) {
    const std::size_t begin = reader.offset();
    reader.next([&](std::size_t column, const Field& field) {
      const auto amount = reads(field.text) ? std::nullopt : read_amount(field.text);
      if (!amount || !reads(amount->number)) return;
      // A full-width comma, made plain, could split the field.
      if (field.text.find("\uFF0C") != kNowhere) return;
      if (amount->symbol.empty() || symbols.contains({column, amount->symbol}) ||
          symbols.contains({kEveryColumn, amount->symbol})) {
        replace(field.text, amount->number);
      }
    });
    const std::string_view record = text.substr(begin, reader.offset() - begin);
    if (is_code_fence(record)) replace(trim(record), "");
  }
  return changed;
}

}  // namespace twinbench::input
