#include <fmt/format.h>

#include <array>

#include "platform/errors.hpp"
#include "tests/support/tampering_device.hpp"
#include "tests/text/folder.hpp"
#include "workloads/audit/random.hpp"
#include "workloads/text/records.hpp"

namespace twinbench::text {
namespace {

struct Written {
  bool negative;
  std::string digits;
  int exponent;
};

// Schoolbook arithmetic, a decimal place at a time: it shares nothing with the product.
class Places {
 public:
  void add(const Written& number, int sign = 1) {
    int place = kUnits + number.exponent;
    for (auto digit = number.digits.rbegin(); digit != number.digits.rend(); ++digit) {
      places_.at(place++) += (number.negative ? -sign : sign) * (*digit - '0');
    }
  }

  std::string str(int sign = 1) const {
    std::string text;
    int carry = 0;
    for (int place = 0; place < std::ssize(places_); ++place) {
      if (place == kUnits) text += '.';
      const int digit = ((sign * places_[place] + carry) % 10 + 10) % 10;
      carry = (sign * places_[place] + carry - digit) / 10;
      text += static_cast<char>('0' + digit);
    }
    if (carry < 0) return '-' + str(-sign);
    std::ranges::reverse(text);
    text.erase(text.find_last_not_of('0') + 1);
    text.erase(0, std::min(text.find_first_not_of('0'), text.find('.') - 1));
    return text.ends_with('.') ? text.substr(0, text.size() - 1) : text;
  }

 private:
  static constexpr int kUnits = 430;
  std::array<int, 2 * kUnits> places_{};
};

std::string plain(const Written& number) {
  Places places;
  places.add(number);
  return places.str();
}

struct ExpectedColumn {
  std::vector<Written> numbers;
  int other = 0;

  std::string summary() const {
    if (numbers.empty()) return fmt::format("0+{} .. =0", other);
    Places sum;
    for (const Written& number : numbers) sum.add(number);
    const auto [least, most] = std::ranges::minmax(numbers, {}, [](const Written& number) {
      const std::size_t zeros = number.digits.find_first_not_of('0');
      if (zeros == std::string::npos) return std::pair(0, std::string());
      std::string digits = number.digits.substr(zeros);
      const int size = 1000 + number.exponent + static_cast<int>(digits.size());
      digits.resize(30, '0');
      if (number.negative) {
        for (char& digit : digits) digit = static_cast<char>('0' + '9' - digit);
      }
      return std::pair(number.negative ? -size : size, digits);
    });
    return fmt::format("{}+{} {}..{} ={}", numbers.size(), other, plain(least), plain(most),
                       sum.str());
  }
};

// Writes a table of random numbers in a random dialect.
class RandomTable {
 public:
  explicit RandomTable(std::uint64_t seed) : random_(seed) {}

  std::string write(std::vector<ExpectedColumn>& columns, int rows) {
    std::string text = one_of({"", "A title\n", "# a comment\n\n"});
    for (std::size_t column = 0; column < columns.size(); ++column) {
      text += fmt::format("{}c{}", column > 0 ? separator_ : "", column);
    }
    for (int row = 0; row < rows; ++row) {
      text += line_end_ + (chance(20) ? one_of({"", " ", "# \"note"}) + line_end_ : "");
      for (std::size_t column = 0; column < columns.size(); ++column) {
        const bool plain_number = row == 0 || column == 0;
        text += (column > 0 ? separator_ : "") + one_of({"", "", "", " ", "          "}) +
                (plain_number || !chance(8) ? number(columns[column], column)
                                            : no_number(columns[column])) +
                one_of({"", "", "", "", " "});
      }
    }
    text += one_of({"", line_end_});
    return chance(4) ? as_utf16(std::u16string(text.begin(), text.end()), chance(2)) : text;
  }

 private:
  bool chance(std::uint64_t one_in) { return random_.below(one_in) == 0; }
  int between(int least, int most) {
    return least + static_cast<int>(random_.below(most - least + 1));
  }
  std::string one_of(std::initializer_list<std::string> all) {
    return all.begin()[random_.below(all.size())];
  }

  std::string no_number(ExpectedColumn& column) {
    if (chance(2)) return separator_ == " " || chance(2) ? "\"\"" : "";
    ++column.other;
    return one_of({"NA", "NaN", "2010-04-06", "09:30", "5\"",
                   "\"a" + separator_ + "1" + line_end_ + "\"\"2\""});
  }

  // Columns differ in kind, so that neither long numbers nor large ones hide the others.
  std::string number(ExpectedColumn& column, std::size_t kind) {
    Written number{chance(3), "", 0};
    for (int count = between(1, kind % 3 == 0 ? 8 : chance(50) ? 24 : 19); count > 0; --count) {
      number.digits += static_cast<char>(chance(4) ? '9' : '0' + between(0, 9));
    }
    std::string text = number.digits;
    if (!chance(3)) {
      number.exponent = -between(1, static_cast<int>(text.size()));
      text.insert(text.size() + number.exponent, 1, decimal_);
    }
    if (kind % 3 == 2 || chance(10)) {
      const int exponent = kind % 3 == 2 && chance(4) ? between(-400, 400) : between(-9, 9);
      number.exponent += exponent;
      text += chance(2) ? fmt::format("e{:+03}", exponent) : fmt::format("E{}", exponent);
    }
    text.insert(0, number.negative ? "-" : chance(10) ? "+" : "");
    column.numbers.push_back(number);
    return separator_[0] == decimal_ || chance(10) ? '"' + text + '"' : text;
  }

  Random random_;
  std::string separator_ = one_of({",", ";", "\t", "|", " "});
  std::string line_end_ = one_of({"\n", "\r\n", "\r"});
  char decimal_ = chance(3) ? ',' : '.';
};

// For text that is no table, which the kernel must still read as the host does.
Flags as_written(Flags flags) {
  flags.insert({{"--skip-rows", "0"},
                {"--skip-footer", "0"},
                {"--header", "no"},
                {"--comments", "yes"},
                {"--odd-rows", "keep"},
                {"--odd-cells", "other"}});
  return flags;
}

class TextProperties : public testing::DeviceTest {
 protected:
  // Odd seeds take the launch shape of the other kind of device.
  testing::Outcome run(const DataFolder& folder, std::uint64_t seed, const Flags& flags = {}) {
    testing::TamperingDevice shaped(device());
    if (seed % 2 == 1) {
      shaped.reported.type =
          shaped.reported.type == DeviceType::cpu ? DeviceType::gpu : DeviceType::cpu;
    }
    const std::size_t unit_bytes =
        seed % 3 == 0 ? kMaxLineBytes : 2 * (8 + Random(seed).below(2000));
    return testing::run_case(*folder.cases(flags, unit_bytes)[seed / 2 % 2], shaped, {seed});
  }
};
TWINBENCH_ON_EVERY_DEVICE(TextProperties);

TEST_P(TextProperties, RandomTablesGiveTheExactAnswer) {
  for (std::uint64_t seed = 1; seed <= 24; ++seed) {
    Random random(seed);
    std::vector<ExpectedColumn> columns(seed % 7 == 0 ? 70 : 3 + random.below(6));
    const DataFolder folder;
    int all_rows = 0;
    for (int file = 0; file < 2; ++file) {
      const int rows = 5 + static_cast<int>(random.below(2500 / columns.size()));
      folder.write(fmt::format("{}.txt", file), RandomTable(random.next()).write(columns, rows));
      all_rows += rows;
    }
    std::string expected = fmt::format("{} rows", all_rows);
    for (std::size_t column = 0; column < columns.size(); ++column) {
      expected += fmt::format("; c{} {}", column, columns[column].summary());
    }
    const testing::Outcome outcome =
        run(folder, seed, {{"--odd-cells", "other"}, {"--odd-rows", "keep"}});
    ASSERT_FALSE(outcome.finding) << seed << ": " << outcome.finding->message;
    ASSERT_EQ(summary_of(outcome.answer["groups"][0]), expected) << seed;
  }
}

TEST_P(TextProperties, KernelAndHostAgreeOnAnyBytes) {
  const std::vector<std::string> pieces = {
      "0",    "1",   "9",  "12", "345", "000", "6789", ".",        ".",
      ",",    ",",   "-",  "+",  "e",   "E",   ";",    "|",        " ",
      "\t",   "\n",  "\n", "\r", "#",   "N/",  "\xA0", "\xC2\xA0", "\xE2\x80\xAF",
      "\xFF", "x\"", ":",  "/"};
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    Random random(seed);
    const std::string separator(1, ",;\t| "[seed % 5]);
    const auto soup = [&](std::size_t most, bool quoted) {
      std::string text;
      for (std::size_t count = random.below(most); count > 0; --count) {
        const std::string& piece = pieces[random.below(random.below(2) == 0 ? 11 : pieces.size())];
        text += quoted && piece == "x\""                     ? "\"\""
                : quoted && (piece == "\n" || piece == "\r") ? ""
                                                             : piece;
      }
      return text;
    };
    std::string text = "1\n";
    while (text.size() < 20'000) {
      text += random.below(4) == 0
                  ? separator + '"' + soup(5, true) + '"' + (random.below(4) == 0 ? " x" : "")
                  : soup(6, false);
      text += random.below(4) == 0 ? "\n" : separator;
    }
    const Flags flags =
        as_written({{"--separator", separator}, {"--decimal", seed / 5 % 2 == 0 ? "." : ","}});
    const testing::Outcome outcome = run(DataFolder({{"a.txt", text}}), seed, flags);
    ASSERT_FALSE(outcome.finding) << seed << ": " << outcome.finding->message;
    EXPECT_GT(outcome.answer["groups"][0]["columns"][0]["count"], 50);
  }
}

TEST_P(TextProperties, DenseShortFieldsGiveOneAnswerOnAnyProcessor) {
  constexpr std::string_view kBytes = "0123456789999-..";
  Random random(1);
  std::string text = "1\n";
  while (text.size() < 100'000) {
    // Long stretches of tiny fields fill a batch with as many as it can hold.
    const std::uint64_t most = text.size() / 5000 % 3 == 0 ? 2 : 11;
    for (auto left = random.below(most); left > 0; --left)
      text += kBytes[random.below(kBytes.size())];
    text += random.below(9) > 0 ? "," : random.below(2) == 0 ? "\n" : "\r\n";
  }
  const DataFolder folder({{"a.txt", text + std::string(5000, ',')}});
  const Cases cases = folder.cases(as_written({{"--separator", ","}, {"--decimal", "."}}));
  const testing::Outcome usual = testing::run_case(*cases[0], device());
  ASSERT_FALSE(usual.finding) << usual.finding->message;

  testing::TamperingDevice narrow(device());
  narrow.reported.local_memory_bytes = 2048;  // so that the columns take several sweeps
  testing::TamperingDevice scalar(device());
  scalar.reported.int_vector_width = 1;
  for (testing::TamperingDevice* processor : {&narrow, &scalar}) {
    processor->reported.type = DeviceType::cpu;
    const testing::Outcome outcome = testing::run_case(*cases[0], *processor);
    ASSERT_FALSE(outcome.finding) << outcome.finding->message;
    EXPECT_EQ(outcome.answer, usual.answer);
  }
}

TEST_P(TextProperties, TidyRowsMayHoldAnyOddOne) {
  Random random(1);
  const auto number = [&] { return fmt::format("{:.2f}", random.below(200'000) / 100.0 - 1000); };
  const std::array<std::string, 8> odd = {"",      "1",      "1,2",     "1\n2,3",
                                          "1,,99", "#1,2,3", "1,2,1e9", "1,\"2,3\",4"};
  const DataFolder folder;
  for (const std::string line_end : {"\n", "\r\n", "\r"}) {
    std::string text = "1,2,3" + line_end;
    while (text.size() < 60'000) {
      text += random.below(30) == 0 ? odd.at(random.below(odd.size()))
                                    : fmt::format("{},{},{}", number(), number(), number());
      text += random.below(50) == 0 ? "\n" : line_end;
    }
    folder.write(fmt::format("{}.txt", text.size() * 16 + line_end[0]), text);
  }
  const testing::Outcome outcome =
      run(folder, 6, as_written({{"--separator", ","}, {"--decimal", "."}}));
  ASSERT_FALSE(outcome.finding) << outcome.finding->message;
  EXPECT_EQ(outcome.answer["groups"][0]["columns"][2]["max"], "1000000000");
}

// A card's kernel cuts text into chunks, tiles and tasks, and has room for only so many fields.
TEST_P(TextProperties, LongAndCrowdedLinesCrossEveryCut) {
  for (std::uint64_t seed = 1; seed <= 10; ++seed) {
    Random random(seed);
    const std::string separator(1, ",;\t| "[seed % 5]);
    const auto repeated = [&](const std::string& piece, std::uint64_t most) {
      std::string text;
      for (std::uint64_t count = random.below(most); count > 0; --count) text += piece;
      return text;
    };
    std::string text = "1\n";
    while (text.size() < 100'000) {
      const std::array<std::string, 8> lines = {
          repeated("7\n", 4000),
          repeated(repeated(separator, 300) + "-2\r\n", 30),
          repeated(repeated("3" + separator, 300) + "\n", 30),
          fmt::format("\"{}\"{}5", repeated("4" + separator + "\"\"", 5000), separator),
          "#" + repeated("6" + separator + '"', 7000),
          repeated(" ", 20'000) + "8" + separator + repeated(" ", 200) + "9",
          fmt::format("{0}1{2}{1}{2}1.5", repeated("0", 200), repeated("x", 20'000), separator),
          repeated("\n", 100)};
      text += lines[random.below(lines.size())] + '\n';
    }
    const DataFolder folder({{"a.txt", text}});
    const Flags flags = as_written({{"--separator", separator}});
    const testing::Outcome outcome = run(folder, 3 * seed, flags);
    ASSERT_FALSE(outcome.finding) << seed << ": " << outcome.finding->message;
  }
}

// A card reads a task of nothing but plain rows without an index, and must notice any other line.
TEST_P(TextProperties, PlainRowsAreToldFromTheirLikes) {
  int tried = 0;
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Random random(seed);
    const std::string separator(1, ",;\t| "[seed % 5]);
    const std::string line_end = std::array{"\n", "\r\n", "\r", "\n\n"}[random.below(4)];
    const char point = separator == ";" ? ',' : '.';
    const std::uint64_t columns = 1 + seed % kPlainColumns, longest = 1 + random.below(8);
    const auto number = [&] {
      std::string field = std::to_string(random.next()).substr(1, 1 + random.below(longest));
      if (field.size() > 1 && random.below(2) == 0) field[0] = '-';
      if (field.size() > 2 && random.below(2) == 0)
        field[1 + random.below(field.size() - 1)] = point;
      return field;
    };
    const auto row = [&](const std::string& odd) {
      const std::uint64_t odd_column = random.below(columns);
      std::string line;
      for (std::uint64_t column = 0; column < columns; ++column)
        line += (column > 0 ? separator : "") + (column == odd_column ? odd : number());
      return line + line_end;
    };
    const std::array<std::string, 12> odd_lines = {row("\"7\""),
                                                   row("+7"),
                                                   row("7e2"),
                                                   row("123456789"),
                                                   row("-12345678"),
                                                   row("7 "),
                                                   row("7x"),
                                                   row("-"),
                                                   row(""),
                                                   "#" + row("7"),
                                                   std::string(300, ' ') + row("7"),
                                                   "7" + line_end};
    std::string text = row("1");
    // Where a task begins, where one ends, and anywhere.
    for (const u64 place :
         {2 * kPlainTileBytes - random.below(40), 6 * kPlainTileBytes + random.below(40),
          8 * kPlainTileBytes + random.below(99'000)}) {
      while (text.size() < place) text += row(number());
      text += odd_lines[random.below(odd_lines.size())];
    }
    while (text.size() < 400'000) text += row(number());
    const DataFolder folder({{"a.txt", text}});
    const Flags flags = as_written({{"--separator", separator}, {"--decimal", {point}}});
    const testing::Outcome outcome =
        run(folder, device().info().type == DeviceType::cpu ? 3 : 6, flags);
    ASSERT_FALSE(outcome.finding) << seed << ": " << outcome.finding->message;
    tried += outcome.details.contains("method") ? 1 : 0;
  }
  EXPECT_GE(tried, 30);
}

TEST_P(TextProperties, EverySpellingOfAShortNumberIsRead) {
  std::string text = "1;1\n";
  ExpectedColumn column{{{false, "1", 0}}};
  Random random(1);
  for (int size = 1; size <= 10; ++size) {
    for (int decimals = -1; decimals <= size; ++decimals) {
      for (const bool negative : {false, true}) {
        const std::string digits = std::to_string(random.next() | 1ULL << 63).substr(3, size);
        column.numbers.push_back({negative, digits, -std::max(decimals, 0)});
        std::string field = (negative ? "-" : "") + digits;
        if (decimals >= 0) field.insert(field.size() - decimals, ".");
        text += fmt::format("{0};\"{0}\"\n", field);
      }
    }
  }
  for (const char* field : {"-", ".", "-.", "--1", "1.-", "1.2.3", "*1", "1234567*", "12345678*"}) {
    text += fmt::format("{0};\"{0}\"\n", field);
    ++column.other;
  }
  const DataFolder folder({{"a.txt", text}});
  for (const std::uint64_t seed : {3, 6}) {
    const testing::Outcome outcome = run(folder, seed, as_written({{"--decimal", "."}}));
    EXPECT_FALSE(outcome.finding);
    EXPECT_EQ(summary_of(outcome.answer["groups"][0]),
              fmt::format("160 rows; - {0}; - {0}", column.summary()));
  }
}

// A card has quick readers for these, and must leave what is only like them to the general one.
TEST_P(TextProperties, LongAndGroupedNumbersAreToldFromTheirLikes) {
  Random random(1);
  const auto one_of = [&](std::initializer_list<const char*> all) {
    return std::string(all.begin()[random.below(all.size())]);
  };
  const auto digits = [&](std::uint64_t count) {
    std::string text;
    while (text.size() < count) text += "00123456789"[random.below(11)];
    return text;
  };
  const auto long_number = [&] {
    return one_of({"", "-"}) + digits(random.below(random.below(2) == 0 ? 22 : 3)) +
           one_of({"", ".", ".", ","}) + digits(random.below(20)) +
           (random.below(2) == 0 ? "" : one_of({"e", "E-", "e+", "-"}) + digits(random.below(4)));
  };
  const auto grouped = [&] {
    std::string text = '"' + one_of({"", "-"}) + digits(random.below(5));
    for (auto marks = random.below(4); marks > 0; --marks)
      text += one_of({",", "."}) + digits(random.below(4) > 0 ? 3 : random.below(6));
    return text + one_of({"\"", "\"", "\"", " \"", " Oaks\"", " 1\"", "\"\"\"", "\" "});
  };
  std::string text;
  while (text.size() < 200'000) {
    text += '1';
    for (int column = 0; column < 150; ++column) text += ';' + long_number() + ';' + grouped();
    text += '\n';
  }
  const DataFolder folder({{"a.txt", text}});
  for (const char* decimal : {".", ","}) {
    for (const std::uint64_t seed : {3, 6}) {
      const testing::Outcome outcome =
          run(folder, seed, as_written({{"--separator", ";"}, {"--decimal", decimal}}));
      ASSERT_FALSE(outcome.finding) << outcome.finding->message;
      EXPECT_GT(outcome.answer["groups"][0]["columns"][300]["count"], 3);
    }
  }
}

TEST_P(TextProperties, SumsOutgrowEveryAccumulator) {
  // Wide rows make long tasks, so that one work-item's sums pass 64 and 128 bits.
  constexpr int kRows = 20'000;
  std::string text = "1" + std::string(2500, ',') + "1\n";
  for (int row = 0; row < kRows; ++row) text += "99999999,-9999999999999999999e8\n";
  const DataFolder folder({{"a.txt", text}});
  for (const std::uint64_t seed : {3, 6}) {
    const testing::Outcome outcome = run(folder, seed, as_written({}));
    EXPECT_FALSE(outcome.finding);
    EXPECT_EQ(outcome.answer["groups"][0]["columns"][0]["sum"], "1999999980001");
    EXPECT_EQ(outcome.answer["groups"][0]["columns"][1]["sum"],
              "-19999999999999999998000000000000");
  }
}

}  // namespace
}  // namespace twinbench::text
