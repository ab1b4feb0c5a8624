#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "harness/check/watch/cuda/functions.hpp"

// The code that the program has loaded, and which of it a function comes from. Compilers that run
// in a program give many kernels one name.
namespace twinbench::watch {

struct KeptCode {
  Blob cubin;
  CodeTraits traits;
  CUmodule module = nullptr;
  std::vector<std::string> variables;
};

// This thread has loaded it.
void keep_cubin(std::string_view cubin);
// For a call that gives a module or a function, and may load its code.
void on_use_module(const Call& call);
// Before and after the watcher's own calls that may load a function's code.
void forget_last_cubin();
void note_loading_of(CUfunction function);
// Throws Obstacle.
KeptCode code_of(const Function& function);

}  // namespace twinbench::watch
