#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace twinbench::platform {

// Tells inputs apart; it is no defence against forgery. Result files hold these, so the function
// must never change.
std::uint64_t hash_bytes(std::string_view bytes, std::uint64_t seed = 0);

// The hash as 16 hexadecimal digits.
std::string digest_of(std::string_view bytes);

}  // namespace twinbench::platform
