#include "platform/guest.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "platform/linux/descriptor.hpp"

namespace twinbench::platform {
namespace {

void write_with(int flags, const std::string& path, std::string_view content) {
  const Resource file(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0600));
  while (file.number >= 0 && !content.empty()) {
    const ssize_t written = ::write(file.number, content.data(), content.size());
    if (written <= 0) return;
    content.remove_prefix(written);
  }
}

}  // namespace

void* map_shared_file(const std::string& path, std::size_t bytes) {
  const Resource file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  void* memory = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.number, 0);
  return memory == MAP_FAILED ? nullptr : memory;
}

void unmap_shared_file(void* memory, std::size_t bytes) {
  ::munmap(memory, bytes);
}

void append_whole(const std::string& path, std::string_view text) {
  write_with(O_APPEND, path, text);
}

void write_unless_present(const std::string& path, std::string_view content) {
  write_with(O_EXCL, path, content);
}

void* hidden_symbol(const char* name) {
  return ::dlsym(RTLD_NEXT, name);
}

void* guest_symbol(const char* library, const char* name) {
  void* handle = ::dlopen(library, RTLD_NOW);
  return handle == nullptr ? nullptr : ::dlsym(handle, name);
}

int process_number() {
  return ::getpid();
}

}  // namespace twinbench::platform
