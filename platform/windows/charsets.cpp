#include "platform/charsets.hpp"

#include "platform/windows/api.hpp"

namespace twinbench::platform {

std::string decode(std::string_view bytes, Charset charset) {
  if (charset == Charset::windows1252) return narrow(widen(bytes, 1252));
  const std::size_t low = charset == Charset::utf16le ? 0 : 1;
  std::wstring units;
  std::size_t whole = 0;  // Windows would put a mark for what is not valid, and go on
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    const wchar_t unit = static_cast<unsigned char>(bytes[at + low]) |
                         static_cast<unsigned char>(bytes[at + 1 - low]) << 8;
    if (IS_LOW_SURROGATE(unit) != (whole < units.size())) break;
    units += unit;
    if (!IS_HIGH_SURROGATE(unit)) whole = units.size();
  }
  return narrow({units.data(), whole});
}

}  // namespace twinbench::platform
