#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

// What a kernel's machine code holds, from sm_70 on.
namespace twinbench::watch {

struct CodeTraits {
  bool has_atomics = false;
  bool reads_clock = false;  // or the number of its multiprocessor or warp
  bool has_floats = false;
  bool has_fences = false;
  bool has_global_atomics = false;
  bool uses_textures = false;
  unsigned load_orders = 0;  // a bit for each that a load of device memory has

  // Whether a group could wait for another, or for the host. `major` is the compute capability's.
  bool may_wait(unsigned major) const;
};

// By each function's mangled name. Empty if the bytes are no cubin.
std::map<std::string, CodeTraits> traits_in(std::string_view cubin);
// Those that the program may have set, or a kernel may change. One that holds the address of
// another is the loader's to set.
std::vector<std::string> variables_in(std::string_view cubin);
// Empty if it has no such function.
std::string_view code_in(std::string_view cubin, std::string_view symbol);

}  // namespace twinbench::watch
