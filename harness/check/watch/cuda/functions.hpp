#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "harness/check/watch/cuda/calls.hpp"
#include "harness/check/watch/cuda/machine_code.hpp"
#include "harness/check/watch/ledger.hpp"

// Kernels, and their buffers, which are found by looking for pointers in their parameters.
namespace twinbench::watch {

struct Formal {
  std::size_t offset = 0, size = 0;
  ValueType type = ValueType::unknown;  // of the number, or of what it points to
  bool is_number = false;
  bool writable = true;
};

struct Function {
  std::string symbol, name;
  Tally::Kernel* entry = nullptr;
  std::optional<std::vector<Formal>> formals;  // drivers before 550 do not tell
  ValueType mentioned = ValueType::unknown;    // by its whole name
  CodeTraits code;
  CUfunction loaded = nullptr;     // where the handle is a kernel's; null if that is not known
  bool has_shared_memory = false;  // beside what a launch asks for
  bool has_clusters = false;       // likewise

  bool works_on_floats() const { return code.has_floats || mentioned != ValueType::unknown; }
};

using LaunchSizes = std::array<unsigned, 7>;  // the grid, the block, and shared memory

// One launch, in a form that outlives its call.
struct Invocation {
  CUfunction handle = nullptr;
  std::shared_ptr<const Function> function;
  LaunchSizes sizes{};
  std::vector<std::string> values;  // one for each formal, if those are known
  std::array<unsigned, 3> cluster{};
  bool is_cooperative = false;

  void take(const CUlaunchAttribute& attribute);
};

// `values` and `extra` are those of cuLaunchKernel.
Invocation invocation_of(CUfunction handle, const char* symbol, const LaunchSizes& sizes,
                         void** values, void** extra);
Launch describe_launch(const Invocation& invocation, CUcontext context);
// What it writes to memory that the host reads directly becomes a result at the next wait.
void expect_results(const Launch& launch, CUstream stream);

void note_module(std::string_view cubin);
void forget_functions();

}  // namespace twinbench::watch
