#include "harness/check/watch/cuda/replay/cubins.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <mutex>
#include <utility>

#include "harness/check/watch/choosing.hpp"

namespace twinbench::watch {
namespace {

struct Cubin {
  std::string bytes;
  std::map<std::string, CodeTraits> traits;
  std::optional<Blob> blob;  // once a capture has needed it
};

struct Cubins {
  std::mutex mutex;
  std::list<Cubin> all;
  std::map<CUmodule, Cubin*> by_module;
};

Cubins& cubins() {
  static auto* const kCubins = new Cubins;
  return *kCubins;
}

thread_local Cubin* last_cubin = nullptr;

// The caller locks.
Cubin& cubin_of(const std::string& symbol, CUmodule module) {
  const auto has_it = [&](const Cubin* one) {
    return one != nullptr && one->traits.contains(symbol);
  };
  if (Cubin* known = cubins().by_module[module]; has_it(known)) return *known;
  Cubin* found = nullptr;
  for (Cubin& one : cubins().all) {
    if (!has_it(&one)) continue;
    if (found != nullptr && code_in(found->bytes, symbol) != code_in(one.bytes, symbol))
      throw Obstacle("its code cannot be told from that of another kernel of its name");
    found = &one;
  }
  if (found == nullptr) throw Obstacle("the driver does not give its code");
  return *found;
}

}  // namespace

void keep_cubin(std::string_view cubin) {
  Cubin copy{std::string(cubin), traits_in(cubin)};
  const std::lock_guard lock(cubins().mutex);
  last_cubin = &cubins().all.emplace_back(std::move(copy));
}

void forget_last_cubin() {
  last_cubin = nullptr;
}

void note_loading_of(CUfunction function) {
  CUmodule module = nullptr;
  Cubin* loaded = std::exchange(last_cubin, nullptr);
  if (loaded == nullptr || function == nullptr) return;
  TWINBENCH_CU(cuFuncGetModule)(&module, function);
  const std::lock_guard lock(cubins().mutex);
  cubins().by_module[module] = loaded;
}

void on_use_module(const Call& call) {
  if (!call.succeeded()) return forget_last_cubin();
  if (call.plain_name().ends_with("GetFunction")) return note_loading_of(*call.as<CUfunction*>());
  // A new module may have the handle of one that is gone.
  const std::lock_guard lock(cubins().mutex);
  cubins().by_module[*call.as<CUmodule*>()] = std::exchange(last_cubin, nullptr);
}

KeptCode code_of(const Function& function) {
  CUmodule module = nullptr;
  if (!function.formals || function.loaded == nullptr ||
      TWINBENCH_CU(cuFuncGetModule)(&module, function.loaded) != CUDA_SUCCESS)
    throw Obstacle("the driver does not tell its parameters, as those before 550 do not");
  const std::lock_guard lock(cubins().mutex);
  Cubin& cubin = cubin_of(function.symbol, module);
  if (!cubin.blob) cubin.blob = kept(store().keep(cubin.bytes));
  return {*cubin.blob, cubin.traits.at(function.symbol), module, variables_in(cubin.bytes)};
}

}  // namespace twinbench::watch
