#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// From a file's bytes to text. Only a byte-order mark makes a file UTF-16. Other files stay bytes,
// and each name or token that is taken from them goes through to_utf8.
namespace twinbench::input {

// UTF-8 and Windows-1252 spell digits and separators alike, so both are read as they are.
enum class Encoding { bytes, utf16le, utf16be };

struct ByteOrderMark {
  Encoding encoding = Encoding::bytes;
  std::size_t size = 0;
};

ByteOrderMark find_byte_order_mark(std::string_view start_of_file);

// UTF-16 as UTF-8, as far as it is whole and valid.
std::string decode_utf16(std::string_view bytes, Encoding encoding);
// The bytes that this UTF-8 takes in UTF-16.
std::size_t utf16_size(std::string_view utf8);

bool is_utf8(std::string_view text);
// The text itself if it is UTF-8, else its reading as Windows-1252.
std::string to_utf8(std::string_view text);

// Equal for names that differ only in letter case, or in how accents are stored: macOS keeps é as e
// and an accent.
using FoldedName = std::vector<std::int32_t>;
FoldedName fold_case(std::string_view name);

// These take UTF-8. Equal for texts that Unicode holds to be the same (NFC).
std::string canonical_form(std::string_view text);
// With ASCII for the full-width letters, digits and marks that East Asian keyboards type.
std::string narrow_form(std::string_view text);
// Equal too for texts that differ in case, width, kind of dash or space, or invisible marks.
std::string loose_form(std::string_view text);

// One character, such as $ or €.
bool is_currency_sign(std::string_view text);

}  // namespace twinbench::input
