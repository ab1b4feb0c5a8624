#include "harness/check/watch/choosing.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

#include "harness/check/watch/trace.hpp"

namespace twinbench::watch {
namespace {

struct Variant {
  std::uint64_t launches = 0;
  std::uint64_t next_chosen = 1;
  int spare_tries = 8;
};

struct Choices {
  std::mutex mutex;
  std::map<std::string, std::map<Digest, Variant>> variants;  // by kernel
  std::set<std::string> passed_over;
};

Choices& choices() {
  static auto* const kChoices = new Choices;
  return *kChoices;
}

}  // namespace

Blob kept(std::optional<Blob> blob) {
  if (!blob)
    throw Obstacle(
        "its memory could not be read, or found no room in the host's; --kernel leaves it more");
  return *std::move(blob);
}

bool choose_launch(const std::string& kernel, Digest variant) {
  constexpr std::size_t kMostVariants = 32;
  constexpr std::uint64_t kRarer = 32;
  if (!is_wanted(kernel, plan().replay.patterns)) return false;
  const std::lock_guard lock(choices().mutex);
  auto& known = choices().variants[kernel];
  const bool is_new_kernel = known.empty();
  const auto pass_over = [&](const char* why) {
    if (choices().passed_over.insert(kernel).second)
      report(ChosenLaunch{.kernel = kernel, .obstacle = why});
    return false;
  };
  if (known.size() >= kMostVariants && !known.contains(variant))
    return pass_over("only its first 32 sizes were captured");
  Variant& own = known[variant];
  if (++own.launches < own.next_chosen) return false;
  own.next_chosen = kRarer * own.launches;
  // The second half of the room is for kernels that have no capture yet.
  return is_new_kernel || 2 * store().free_bytes() > plan().replay.room ||
         pass_over("the host's memory had no room for more captures; --kernel leaves it more");
}

void choose_next(const std::string& kernel, Digest variant) {
  const std::lock_guard lock(choices().mutex);
  Variant& own = choices().variants[kernel][variant];
  if (own.spare_tries-- > 0) own.next_chosen = own.launches + 1;
}

}  // namespace twinbench::watch
