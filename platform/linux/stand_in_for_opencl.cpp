// Linked into the OpenCL watcher alone. A program that opens the loader by name gets the watcher,
// in which it finds the watched calls first and the loader's others behind them.

#include <dlfcn.h>

#include <string_view>

namespace {

bool names_opencl_loader(std::string_view path) {
  return path.substr(path.rfind('/') + 1).starts_with("libOpenCL.so");
}

[[gnu::noinline]] const char* watcher_path() {
  Dl_info self{};
  ::dladdr(reinterpret_cast<void*>(&names_opencl_loader), &self);
  return self.dli_fname;
}

}  // namespace

// It must end in a jump, not a call: dlopen searches the RUNPATH of whoever it will return to.
extern "C" [[gnu::visibility("default")]] void* dlopen(const char* file, int mode) noexcept {
  const auto real = reinterpret_cast<decltype(&dlopen)>(::dlsym(RTLD_NEXT, "dlopen"));
  return real(file != nullptr && names_opencl_loader(file) ? watcher_path() : file, mode);
}
