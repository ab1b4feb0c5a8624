#include "harness/check/watch/cuda/replay/capturing.hpp"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>

#include "harness/check/watch/choosing.hpp"
#include "harness/check/watch/cuda/replay/snapshot.hpp"
#include "harness/check/watch/summary.hpp"
#include "platform/digest.hpp"
#include "platform/names.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench::watch {
namespace {

std::atomic<std::uint64_t> calls_with_work = 0;
thread_local std::uint64_t own_calls_with_work = 0;

std::uint64_t calls_of_other_threads() {
  return calls_with_work - own_calls_with_work;
}

// Between the two callbacks of one call.
struct Taking {
  std::unique_lock<std::mutex> one_at_a_time;
  CUstream stream = nullptr;
  std::vector<std::pair<std::string, Digest>> variants;  // that were chosen
  ChosenLaunch chosen;
  std::optional<Snapshot> snapshot;
  std::uint64_t other_calls = 0;
  bool may_wait = false;
};
thread_local std::unique_ptr<Taking> taking;

// Work may wait for what the program has yet to do, so the watcher's wait has an end. Drivers
// before 555 can only wait for the stream.
bool comes_to_rest(CUcontext context, CUstream stream) {
  static std::atomic<double> patience_seconds = 10;
  static const auto kRecordAll = reinterpret_cast<CUresult (*)(CUcontext, CUevent)>(
      platform::guest_symbol(platform::kCudaLibrary, "cuCtxRecordEvent"));
  CUevent event = nullptr;
  TWINBENCH_MUST("making an event", cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
  if (kRecordAll == nullptr || kRecordAll(context, event) != CUDA_SUCCESS)
    TWINBENCH_CU(cuEventRecord)(event, stream);
  const Waiting waiting;
  const Stopwatch spent;
  CUresult status = CUDA_ERROR_NOT_READY;
  while ((status = TWINBENCH_CU(cuEventQuery)(event)) == CUDA_ERROR_NOT_READY &&
         spent.seconds() < patience_seconds)
    std::this_thread::sleep_for(std::chrono::microseconds(50));
  TWINBENCH_CU(cuEventDestroy)(event);
  if (status != CUDA_ERROR_NOT_READY) require_success(status, "it, or a launch before it,");
  if (status != CUDA_SUCCESS) patience_seconds = std::max(patience_seconds / 2, 0.05);
  return status == CUDA_SUCCESS;
}

Digest variant_of(const Invocation& invocation) {
  return mix({reinterpret_cast<std::uintptr_t>(invocation.handle),
              platform::hash_bytes({reinterpret_cast<const char*>(invocation.sizes.data()),
                                    sizeof invocation.sizes})});
}

// Counts the launch too.
bool is_chosen(const Invocation& invocation, std::vector<std::pair<std::string, Digest>>& chosen) {
  ++tally().launches;
  ++invocation.function->entry->launches;
  tally().last_progress = monotonic_seconds();
  if (!choose_launch(invocation.function->name, variant_of(invocation))) return false;
  chosen.emplace_back(invocation.function->name, variant_of(invocation));
  return true;
}

// Without its memory.
Capture capture_of(const Invocation& invocation, const KeptCode& code) {
  const Function& function = *invocation.function;
  const unsigned major = device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  if (major < 7) throw Obstacle("the machine code of this card is not read");
  if (code.traits.uses_textures) throw Obstacle("it uses textures, which are not watched");
  if (function.symbol.find("nccl") != std::string::npos ||
      function.symbol.find("nvshmem") != std::string::npos)
    throw Obstacle("it may talk to another card or process");
  if (invocation.values.size() != function.formals->size())
    throw Obstacle("its arguments could not be read");
  const bool has_clusters = invocation.cluster[0] > 0 || function.has_clusters;
  Capture capture{.backend = "cuda",
                  .kernel = function.name,
                  .launch = function.entry->launches,
                  .binary = code.cubin,
                  .has_atomics = code.traits.has_atomics,
                  .reads_clock = code.traits.reads_clock};
  capture.cuda = {
      .symbol = function.symbol,
      .sizes = {invocation.sizes.begin(), invocation.sizes.end()},
      .is_cooperative = invocation.is_cooperative,
      .may_be_placed = !code.traits.may_wait(major) && !has_clusters && !invocation.is_cooperative};
  if (invocation.cluster[0] > 0)
    capture.cuda->cluster = {invocation.cluster.begin(), invocation.cluster.end()};
  for (const std::string& value : invocation.values)
    capture.arguments.push_back({.value = {value.begin(), value.end()}});
  return capture;
}

bool may_wait(const KeptCode& code) {
  return code.traits.may_wait(device_attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR));
}

void take_snapshot(CUcontext context, std::span<const std::string> arguments,
                   std::span<const KeptCode> codes) {
  taking->other_calls = calls_of_other_threads();
  if (!comes_to_rest(context, taking->stream))
    throw Obstacle("the program's earlier work did not come to rest");
  taking->snapshot.emplace(context, arguments, codes);
  taking->may_wait = std::ranges::any_of(codes, may_wait);
  // Alone it might wait for ever.
  if (taking->may_wait && taking->snapshot->has_host_memory)
    throw Obstacle("it may talk to the host while it runs");
}

// `take` returns the capture as JSON.
void begin(CUstream stream, std::vector<std::pair<std::string, Digest>> variants,
           const std::function<Json()>& take) try {
  static auto* const kMutex = new std::mutex;
  taking = std::make_unique<Taking>(std::unique_lock(*kMutex), stream, std::move(variants));
  taking->chosen.kernel = taking->variants[0].first;
  taking->chosen.capture = kept(store().keep(dump_json(take(), -1)));
} catch (const std::runtime_error& obstacle) {
  taking->chosen.obstacle = obstacle.what();
}

// Its pointers join the `arguments`. Nothing where it goes to the host, and so is of no use to a
// launch.
std::optional<GraphStep> step_of(const GraphNode& node, std::vector<std::string>& arguments) {
  GraphStep step;
  if (const auto* copy = std::get_if<GraphCopy>(&node)) {
    const auto& [from, to] = *copy;
    if (!to.on_device) return std::nullopt;
    step = {.from = from.address,
            .to = to.address,
            .from_pitch = from.shape.row_pitch,
            .to_pitch = to.shape.row_pitch,
            .width = to.shape.width,
            .rows = to.shape.rows};
  } else {
    const auto& set = std::get<CUDA_MEMSET_NODE_PARAMS>(node);
    step = {.to = set.dst,
            .to_pitch = set.pitch,
            .width = set.width * set.elementSize,
            .rows = set.height,
            .filling = set.value,
            .filling_bytes = set.elementSize};
  }
  for (const std::uint64_t pointer : {step.from, step.to})
    arguments.emplace_back(reinterpret_cast<const char*>(&pointer), sizeof pointer);
  return step;
}

}  // namespace

void note_work() {
  ++calls_with_work;
  ++own_calls_with_work;
}

void begin_capture(const Call& call, CUstream stream, const Invocation& invocation) {
  std::vector<std::pair<std::string, Digest>> variants;
  if (!is_chosen(invocation, variants)) return;
  begin(stream, variants, [&] {
    const KeptCode code = code_of(*invocation.function);
    Capture capture = capture_of(invocation, code);
    take_snapshot(call.context, invocation.values, {&code, 1});
    capture.memories = taking->snapshot->memories;
    return Json(capture);
  });
}

void begin_capture(const Call& call, CUstream stream, const Graph& graph) {
  std::vector<std::pair<std::string, Digest>> variants;
  for (const GraphNode& node : graph.nodes) {
    if (const auto* invocation = std::get_if<Invocation>(&node)) is_chosen(*invocation, variants);
  }
  if (variants.empty()) return;
  begin(stream, variants, [&] {
    if (!graph.is_whole)
      throw Obstacle("its graph was changed, or has more than launches, copies and fills");
    GraphCapture capture;
    std::vector<std::string> arguments;
    std::vector<KeptCode> codes;
    for (const GraphNode& node : graph.nodes) {
      if (const auto* invocation = std::get_if<Invocation>(&node)) {
        const KeptCode& code = codes.emplace_back(code_of(*invocation->function));
        if (graph.has_branches && may_wait(code))
          throw Obstacle("the branches of its graph may wait for each other");
        capture.steps.push_back({capture_of(*invocation, code)});
        arguments.insert(arguments.end(), invocation->values.begin(), invocation->values.end());
      } else if (auto step = step_of(node, arguments)) {
        capture.steps.push_back(*std::move(step));
      }
    }
    take_snapshot(call.context, arguments, codes);
    capture.memories = taking->snapshot->memories;
    taking->chosen.is_graph = true;
    return Json(capture);
  });
}

void end_capture(const Call& call) {
  if (!taking) return;
  const std::unique_ptr<Taking> now = std::move(taking);
  ChosenLaunch& chosen = now->chosen;
  try {
    require_success(call.status, "the launch");
    if (chosen.capture) {
      const bool has_ended = comes_to_rest(call.context, now->stream);
      const auto was_alone = [&] { return now->other_calls == calls_of_other_threads(); };
      if (now->may_wait && !(has_ended && was_alone()))
        throw Obstacle("it may wait for other work of the program's");
      if (has_ended && !chosen.is_graph) chosen.answer = now->snapshot->answer();
      if (!was_alone()) chosen.answer.reset();
    }
  } catch (const std::runtime_error& obstacle) {
    chosen = {.obstacle = obstacle.what()};
  }
  if (chosen.capture) report(chosen);
  for (const auto& [kernel, variant] : now->variants) {
    if (!chosen.capture) report(ChosenLaunch{.kernel = kernel, .obstacle = chosen.obstacle});
    if (!chosen.capture || chosen.answer == kNoChange) choose_next(kernel, variant);
  }
}

}  // namespace twinbench::watch
