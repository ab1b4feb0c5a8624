// What MinGW's libraries get wrong. The linker sends their callers here, by --wrap.

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "platform/quad.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

[[gnu::target("fma")]] float fused(float a, float b, float c) {
  return __builtin_fmaf(a, b, c);
}

[[gnu::target("fma")]] double fused(double a, double b, double c) {
  return __builtin_fma(a, b, c);
}

// The product is exact. An inexact sum is moved to its odd neighbour, so that it is rounded once.
Quad fused_to_odd(Quad a, Quad b, Quad c) {
  const Quad product = a * b, sum = product + c, of_c = sum - product;
  const Quad lost = (product - (sum - of_c)) + (c - of_c);
  __extension__ auto bits = std::bit_cast<unsigned __int128>(sum);
  if (bits % 2 == 0 && (lost < 0 || lost > 0)) bits += (lost < 0) == (sum < 0) ? 1 : -1;
  return std::bit_cast<Quad>(bits);
}

// The variable lets a test reach the way of older processors.
const bool kHasFma = (__builtin_cpu_init(), __builtin_cpu_supports("fma") != 0) &&
                     ::GetEnvironmentVariableW(L"TWINBENCH_NO_FMA", nullptr, 0) == 0;

}  // namespace

// Its own are wrong for a fifth of all operands.
extern "C" double __wrap_fma(double a, double b, double c) {
  return kHasFma ? fused(a, b, c) : static_cast<double>(fused_to_odd(a, b, c));
}

extern "C" float __wrap_fmaf(float a, float b, float c) {
  return kHasFma ? fused(a, b, c) : static_cast<float>(fused_to_odd(a, b, c));
}

// steady_clock::now(), which else is the time of day.
extern "C" std::int64_t __wrap__ZNSt6chrono3_V212steady_clock3nowEv() {
  LARGE_INTEGER ticks{}, each_second{};
  ::QueryPerformanceCounter(&ticks);
  ::QueryPerformanceFrequency(&each_second);
  const auto [seconds, rest] = std::lldiv(ticks.QuadPart, each_second.QuadPart);
  return seconds * 1'000'000'000 + rest * 1'000'000'000 / each_second.QuadPart;
}

// In UTF-8, whatever the code page of the program that a watcher lives in.
extern "C" char* __wrap_getenv(const char* name) {
  static std::mutex mutex;
  static auto& known = *new std::map<std::string, std::string>;
  std::wstring value(::GetEnvironmentVariableW(widen(name).c_str(), nullptr, 0), L'\0');
  if (value.empty()) return nullptr;
  value.resize(::GetEnvironmentVariableW(widen(name).c_str(), value.data(), value.size()));
  const std::lock_guard lock(mutex);
  return known.try_emplace(name, narrow(value)).first->second.data();
}

}  // namespace twinbench::platform
