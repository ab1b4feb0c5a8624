#include "platform/native_stack.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fmt/format.h>
#include <link.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace twinbench::platform {
namespace {

bool is_of_the_system(std::string_view file) {
  constexpr std::array kNames = {"libtwinbench", "libc.",    "libpthread", "libstdc++", "ld-",
                                 "libcuda",      "libcupti", "libOpenCL",  "linux-vdso"};
  file.remove_prefix(file.rfind('/') + 1);
  return std::ranges::any_of(kNames, [&](const char* name) { return file.starts_with(name); });
}

}  // namespace

void* python_symbol(const char* name) {
  return ::dlsym(RTLD_DEFAULT, name);
}

int return_addresses(std::span<void*> addresses) {
  return ::backtrace(addresses.data(), static_cast<int>(addresses.size()));
}

std::optional<std::string> place_of_call(void* return_address) {
  Dl_info info{};
  link_map* module = nullptr;
  if (::dladdr1(return_address, &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0 ||
      is_of_the_system(module->l_name))
    return std::nullopt;
  std::error_code unknown;
  const auto file = std::filesystem::canonical(
      *module->l_name == '\0' ? "/proc/self/exe" : module->l_name, unknown);
  // A return address lies after its call.
  const auto offset = reinterpret_cast<std::uintptr_t>(return_address) - module->l_addr - 1;
  return fmt::format("{}+{:#x}", file.string(), offset);
}

}  // namespace twinbench::platform
