#include "workloads/text/dataset/generator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "platform/errors.hpp"
#include "platform/files.hpp"
#include "platform/parallel.hpp"
#include "workloads/check/random.hpp"

namespace twinbench::text {
namespace {

constexpr std::size_t kGeneratedFileBytes = 1'000'000;
constexpr std::size_t kLongestRow = 32;

char* put_whole(char* to, std::uint32_t value) {
  return std::to_chars(to, to + 10, value).ptr;
}

template <std::uint32_t Scale>
char* put_scaled(char* to, std::uint32_t value) {
  to = put_whole(to, value / Scale);
  char* const end = put_whole(to, Scale + value % Scale);
  *to = '.';  // in place of the 1 that kept the fraction's leading zeros
  return end;
}

// Such as "34200117,88.25,-3.1416,7012".
char* put_row(char* to, std::uint32_t& milliseconds, Random& random) {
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

std::string generated_file(std::uint64_t seed) {
  constexpr std::string_view kHeader = "time,price,change,size\n";
  std::string text(kGeneratedFileBytes, '\n');  // blank lines make up the exact size
  char* to = std::ranges::copy(kHeader, text.data()).out;
  Random random(seed);
  std::uint32_t milliseconds = 34'200'000;  // 09:30
  while (to + kLongestRow <= text.data() + text.size()) to = put_row(to, milliseconds, random);
  return text;
}

}  // namespace

std::string generate_day(const std::filesystem::path& scratch, std::uint32_t files,
                         std::uint64_t seed, const Checkpoint& checkpoint) {
  const std::uint32_t files_per_folder = files < 100 ? 4 : 20;
  const auto data = scratch / fmt::format("text-{}-{}", files, seed);
  const auto finished = data / ".finished";
  try {
    const platform::Handle lock = platform::lock_folder(data);
    if (std::error_code ignored; std::filesystem::exists(finished, ignored)) return data;
    platform::parallel_for(files, platform::core_count(), [&](std::uint64_t file, std::size_t) {
      checkpoint();
      const auto name = fmt::format("20100406/v{:02}/{:03}.txt", file / files_per_folder, file);
      platform::write_new_file(data / name,
                               generated_file(Random(Random(seed).next() + file).next()));
    });
    platform::write_new_file(finished, "");
  } catch (const EnvironmentError& error) {
    throw EnvironmentError(
        fmt::format("{}; the generated text needs {} MB, so set TMPDIR to a "
                    "folder with room",
                    error.what(), files));
  }
  return data;
}

}  // namespace twinbench::text
