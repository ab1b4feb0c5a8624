#include "platform/native_stack.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <fstream>

#include "platform/glob.hpp"
#include "platform/windows/api.hpp"

namespace twinbench::platform {
namespace {

// addr2line counts from where the file asks to lie. The copy in memory has where it does lie.
std::uint64_t base_in(const std::filesystem::path& file) {
  std::ifstream bytes(file, std::ios::binary);
  IMAGE_DOS_HEADER start{};
  IMAGE_NT_HEADERS64 headers{};
  bytes.read(reinterpret_cast<char*>(&start), sizeof start).seekg(start.e_lfanew);
  bytes.read(reinterpret_cast<char*>(&headers), sizeof headers);
  return headers.OptionalHeader.ImageBase;
}

}  // namespace

void* python_symbol(const char* name) {
  return loaded_symbol("python3*.dll", name);
}

int return_addresses(std::span<void*> addresses) {
  return ::CaptureStackBackTrace(0, addresses.size(), addresses.data(), nullptr);
}

std::optional<std::string> place_of_call(void* return_address) {
  constexpr const char* kOfTheSystem =
      "twinbench*;ntdll.dll;kernel*.dll;ucrtbase.dll;msvc*.dll;nvcuda*.dll;cupti*.dll;opencl.dll";
  HMODULE module = nullptr;
  if (return_address == nullptr ||
      ::GetModuleHandleExW(
          GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
          static_cast<const wchar_t*>(return_address), &module) == 0)
    return std::nullopt;
  const std::filesystem::path file = path_of(module);
  if (matches_glob(kOfTheSystem, file.filename().string())) return std::nullopt;
  // A return address lies after its call.
  const auto offset = static_cast<char*>(return_address) - reinterpret_cast<char*>(module) - 1;
  return fmt::format("{}+{:#x}", file.string(), base_in(file) + offset);
}

}  // namespace twinbench::platform
