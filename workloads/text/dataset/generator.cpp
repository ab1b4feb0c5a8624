#include "workloads/text/dataset/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/parallel.hpp"
#include "workloads/audit/random.hpp"

namespace twinbench::text {
namespace {

constexpr std::size_t kGeneratedFileBytes = 1'000'000;
constexpr std::size_t kWideColumns = 200;

char* put_whole(char* to, std::uint32_t value) {
  return std::to_chars(to, to + 10, value).ptr;
}

template <std::uint32_t Scale>
char* put_scaled(char* to, std::uint32_t value, char mark = '.') {
  to = put_whole(to, value / Scale);
  char* const end = put_whole(to, Scale + value % Scale);
  *to = mark;  // in place of the 1 that kept the fraction's leading zeros
  return end;
}

// Such as "34200117,88.25,-3.1416,7012".
char* put_tidy_row(char* to, std::uint32_t& milliseconds, Random& random) {
  const std::uint64_t first = random.next();
  const std::uint64_t second = random.next();
  const auto part = [](std::uint64_t bits, std::uint64_t bound) {
    return static_cast<std::uint32_t>((bits & 0xFFFFFF) * bound >> 24);
  };
  milliseconds += part(first, 1200);
  to = put_whole(to, milliseconds);
  *to++ = ',';
  to = put_scaled<100>(to, 100 + part(first >> 24, 24'900));
  *to++ = ',';
  *to = '-';
  to = put_scaled<10'000>(to + (first >> 63), part(second, 125'000));
  *to++ = ',';
  to = put_whole(to, 1 + (part(second >> 24, 40'000) >> (second >> 61)));
  *to++ = '\n';
  return to;
}

// Such as "34200117","Birch & Sons, Ltd.","88.25","-3.1416","7,012".
char* put_quoted_row(char* to, std::uint32_t& milliseconds, Random& random) {
  constexpr std::array<std::string_view, 8> kNames = {
      "Alder",        "Birch & Sons, Ltd.",     "Cedar Mills",    R"(Elm ""B"" shares)",
      "3 Oaks, Inc.", "Larch Rail and Harbour", "Épicéa et fils", "Yew, Ash, Fir"};
  const auto put = [&](std::string_view text) { to = std::ranges::copy(text, to).out; };
  put("\"");
  to = put_whole(to, milliseconds += random.below(1200));
  put("\",\"");
  put(kNames[random.below(kNames.size())]);
  put("\",\"");
  to = put_scaled<100>(to, 100 + random.below(24'900));
  put(random.below(2) == 0 ? "\",\"" : "\",\"-");
  to = put_scaled<10'000>(to, random.below(125'000));
  put("\",\"");
  const std::uint32_t size = 1 + random.below(9999);
  to = size < 1000 ? put_whole(to, size) : put_scaled<1000>(to, size, ',');
  put("\"\n");
  return to;
}

// A number with `digits` digits, as printf's %e writes it.
char* put_scientific(char* to, int digits, int exponent, Random& random) {
  constexpr std::uint64_t kLeast = 1'000'000'000'000'000'000;  // of 19 digits
  std::array<char, 19> all{};
  std::to_chars(all.begin(), all.end(), kLeast + random.below(9 * kLeast));
  *to++ = all[0];
  *to++ = '.';
  to = std::copy_n(all.begin() + 1, digits - 1, to);
  *to++ = 'e';
  char* const end = put_whole(to, 100 + std::abs(exponent));
  *to = exponent < 0 ? '-' : '+';
  return end;
}

// Such as "1270546200117052114,8.825031415926535897e+01,-3.141592653589793238e-04,6.02214e+19".
char* put_long_row(char* to, std::uint32_t& milliseconds, Random& random) {
  constexpr std::uint64_t kMidnight = 1'270'512'000'000;  // of the day, in milliseconds since 1970
  milliseconds += random.below(1200);
  const std::uint64_t nanoseconds =
      (kMidnight + milliseconds) * 1'000'000 + random.below(1'000'000);
  const auto between = [&](int least, int most) {
    return least + static_cast<int>(random.below(most - least + 1));
  };
  to = std::to_chars(to, to + 19, nanoseconds).ptr;
  *to++ = ',';
  to = put_scientific(to, 19, between(0, 2), random);
  *to++ = ',';
  *to = '-';
  to += random.below(2);
  to = put_scientific(to, 19, between(-6, 1), random);
  *to++ = ',';
  to = put_scientific(to, 6, between(-20, 20), random);
  *to++ = '\n';
  return to;
}

// The tidy row's four columns, again and again.
char* put_wide_row(char* to, std::uint32_t& milliseconds, Random& random) {
  for (std::size_t column = 0; column < kWideColumns; column += 4) {
    to = put_tidy_row(to, milliseconds, random);
    to[-1] = ',';
  }
  to[-1] = '\n';
  return to;
}

struct Layout {
  std::string header;
  std::size_t longest_row;
  char* (*put_row)(char* to, std::uint32_t& milliseconds, Random& random);
};

Layout layout_of(Rows rows) {
  if (rows == Rows::tidy) return {"time,price,change,size\n", 32, put_tidy_row};
  if (rows == Rows::long_numbers) return {"time,price,change,weight\n", 84, put_long_row};
  if (rows == Rows::quoted) {
    return {"\"time\",\"name\",\"price\",\"change\",\"size\"\n", 64, put_quoted_row};
  }
  std::string header;
  for (std::size_t set = 1; set <= kWideColumns / 4; ++set) {
    header += fmt::format("time{0},price{0},change{0},size{0},", set);
  }
  header.back() = '\n';
  return {header, kWideColumns * 8, put_wide_row};
}

std::string generated_file(const Layout& layout, std::uint64_t seed) {
  std::string text(kGeneratedFileBytes, '\n');  // blank lines make up the exact size
  char* to = std::ranges::copy(layout.header, text.data()).out;
  Random random(seed);
  std::uint32_t milliseconds = 34'200'000;  // 09:30
  while (to + layout.longest_row <= text.data() + text.size()) {
    to = layout.put_row(to, milliseconds, random);
  }
  return text;
}

}  // namespace

std::string generate_day(const std::filesystem::path& scratch, std::uint32_t files,
                         std::uint64_t seed, const Checkpoint& checkpoint, Rows rows) {
  const Layout layout = layout_of(rows);
  const std::uint32_t files_per_folder = files < 100 ? 4 : 20;
  const auto data = scratch / fmt::format("text-{}-{}-{}", static_cast<int>(rows), files, seed);
  const auto finished = data / ".finished";
  try {
    const platform::Handle lock = platform::lock_folder(data);
    if (std::error_code ignored; std::filesystem::exists(finished, ignored)) return data.string();
    platform::parallel_for(files, platform::core_count(), [&](std::uint64_t file, std::size_t) {
      checkpoint();
      const auto name = fmt::format("20100406/v{:02}/{:03}.txt", file / files_per_folder, file);
      platform::write_new_file(data / name,
                               generated_file(layout, Random(Random(seed).next() + file).next()));
    });
    platform::write_new_file(finished, "");
  } catch (const EnvironmentError& error) {
    throw EnvironmentError(
        fmt::format("{}; the generated text needs {} MB, so set TMPDIR to a "
                    "folder with room",
                    error.what(), files));
  }
  return data.string();
}

}  // namespace twinbench::text
