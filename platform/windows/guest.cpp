#include "platform/guest.hpp"

#include "platform/windows/api.hpp"

namespace twinbench::platform {

void* map_shared_file(const std::string& path, std::size_t bytes) {
  const Resource file(open_file(widen(path), GENERIC_READ | GENERIC_WRITE));
  if (!file) return nullptr;
  const Resource mapping(::CreateFileMappingW(file.handle, nullptr, PAGE_READWRITE, 0, 0, nullptr));
  return ::MapViewOfFile(mapping.handle, FILE_MAP_WRITE, 0, 0, bytes);
}

void unmap_shared_file(void* memory, std::size_t /*bytes*/) {
  ::UnmapViewOfFile(memory);
}

void append_whole(const std::string& path, std::string_view text) {
  write_all(Resource(open_file(widen(path), FILE_APPEND_DATA, OPEN_ALWAYS, 0)).handle, text);
}

void write_unless_present(const std::string& path, std::string_view content) {
  write_all(Resource(open_file(widen(path), GENERIC_WRITE, CREATE_NEW, 0)).handle, content);
}

// CUPTI has its version in its name, so that is a pattern.
void* guest_symbol(const char* library, const char* name) {
  if (std::string_view(library).find('*') != std::string_view::npos)
    return loaded_symbol(library, name);
  return symbol_in(load_library(library), name);
}

int process_number() {
  return static_cast<int>(::GetCurrentProcessId());
}

}  // namespace twinbench::platform
