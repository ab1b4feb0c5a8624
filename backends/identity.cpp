#include "backends/identity.hpp"

#include <fmt/format.h>

namespace twinbench {

std::optional<std::string> format_uuid(const Uuid& uuid, bool nvidia) {
  if (uuid == Uuid{}) return std::nullopt;
  std::string text = nvidia ? "GPU-" : "";
  for (std::size_t at = 0; at < uuid.size(); ++at) {
    if (at == 4 || at == 6 || at == 8 || at == 10) text += '-';
    text += fmt::format("{:02x}", uuid[at]);
  }
  return text;
}

std::string format_pci(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

std::string trim_driver_text(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  text = text.substr(0, text.find('\0'));
  const auto first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return "";
  return std::string(text.substr(first, text.find_last_not_of(kBlanks) - first + 1));
}

}  // namespace twinbench
