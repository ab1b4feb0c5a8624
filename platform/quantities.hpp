#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Numbers as users type and read them. The parsers throw InputError, naming `flag`.
namespace twinbench {

std::uint64_t parse_count(std::string_view flag, std::string_view text, std::uint64_t least,
                          std::uint64_t most);
std::uint64_t parse_bytes(std::string_view flag, std::string_view text);  // "4GiB", "1.5 GB"
double parse_seconds(std::string_view flag, std::string_view text);       // "60s", "1h30m", "2.5"
double parse_percent(std::string_view flag, std::string_view text);       // "10%" gives 0.1

std::string format_bytes(std::uint64_t bytes);  // "79.2 GiB"
std::string format_seconds(double seconds);     // "3.5 h"

}  // namespace twinbench
