#include "workloads/peer/reference.hpp"

#include <cstring>

#include "platform/vectorised.hpp"
#include "workloads/audit/words.hpp"

namespace twinbench::peer {

TWINBENCH_VECTORISED void write_pages(Range pages, std::uint32_t salt, std::uint32_t factor,
                                      std::span<std::byte> to) {
  auto place = static_cast<std::uint32_t>(pages.begin * kPageWords);
  for (std::size_t byte = 0; byte < to.size(); byte += 4, ++place) {
    const std::uint32_t word = scrambled(place ^ salt) * factor;
    std::memcpy(to.data() + byte, &word, 4);
  }
}

}  // namespace twinbench::peer
