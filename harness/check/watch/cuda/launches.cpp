// Launches, and their times.

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "harness/check/watch/cuda/functions.hpp"
#include "harness/check/watch/cuda/memory.hpp"
#include "harness/check/watch/cuda/probes.hpp"
#include "harness/check/watch/cuda/replay/capturing.hpp"
#include "harness/check/watch/cuda/streams.hpp"
#include "platform/names.hpp"
#include "results/inquiry/signature.hpp"

namespace twinbench::watch {
namespace {

struct Stopclock {
  CUcontext context = nullptr;
  CUevent start = nullptr, end = nullptr;
  Tally::Kernel* kernel = nullptr;
};

struct Launches {
  std::mutex mutex;
  std::atomic<bool> has_untimed_work = false;
  std::deque<Stopclock> running;
  std::vector<Stopclock> spare;
};

Launches& launches() {
  static auto* const kLaunches = new Launches;
  return *kLaunches;
}

// Between the two callbacks of one call.
struct UnderWay {
  Launch launch;
  Stopclock clock;
  bool inspected = false;
  std::optional<NanCensus> census;
};
thread_local std::optional<UnderWay> under_way;

struct Request {
  CUfunction function;
  LaunchSizes sizes;
  CUstream stream;
  void** values;
  void** extra;
  const CUlaunchConfig* config = nullptr;
};

Stopclock take_clock(CUcontext context) {
  constexpr std::size_t kMostRunning = 8192;
  const std::lock_guard lock(launches().mutex);
  std::vector<Stopclock>& spare = launches().spare;
  Stopclock clock{context};
  if (!spare.empty() && spare.back().context == context) {
    clock = spare.back();
    spare.pop_back();
  } else if (launches().running.size() + spare.size() < kMostRunning) {
    TWINBENCH_CU(cuEventCreate)(&clock.start, CU_EVENT_DEFAULT);
    TWINBENCH_CU(cuEventCreate)(&clock.end, CU_EVENT_DEFAULT);
  } else if (const auto own = std::ranges::find(spare, context, &Stopclock::context);
             own != spare.end()) {
    clock = *own;
    spare.erase(own);
  }
  return clock;
}

void stop_clock(Stopclock clock, CUstream stream, Tally::Kernel* kernel) {
  constexpr std::size_t kBatch = 256;
  if (clock.end == nullptr) {
    note_untimed_work();
    return report(Gap::untimed);
  }
  clock.kernel = kernel;
  TWINBENCH_CU(cuEventRecord)(clock.end, stream);
  std::unique_lock lock(launches().mutex);
  launches().running.push_back(clock);
  const bool due = launches().running.size() % kBatch == 0;
  lock.unlock();
  if (due) collect_times();
}

// A cooperative launch's blocks wait for each other, so it is not repeated.
std::function<bool()> repeater(const Call& call, const Request& request,
                               const Invocation& invocation) {
  if (invocation.is_cooperative || !invocation.function->formals) return {};
  std::vector<CUlaunchAttribute> attributes;
  if (request.config != nullptr)
    attributes.assign(request.config->attrs, request.config->attrs + request.config->numAttrs);
  return [context = call.context, attributes, own = invocation]() mutable {
    std::vector<void*> values;
    for (std::string& value : own.values) values.push_back(value.data());
    return on_own_stream(context, [&](CUstream stream) {
      const LaunchSizes& sizes = own.sizes;
      const CUlaunchConfig config{sizes[0],          sizes[1],
                                  sizes[2],          sizes[3],
                                  sizes[4],          sizes[5],
                                  sizes[6],          stream,
                                  attributes.data(), static_cast<unsigned>(attributes.size())};
      return TWINBENCH_CU(cuLaunchKernelEx)(&config, own.handle, values.data(), nullptr);
    });
  };
}

// Where no signature gives its buffers' types, their steps cannot show a NaN.
bool wants_census(const Launch& launch, const Function& function) {
  return plan().setup.depth == Depth::launches && function.works_on_floats() &&
         std::ranges::any_of(launch.buffers, [](const Launch::Argument& argument) {
           return argument.typing.is_guessed || argument.span.buffer->is_pool;
         });
}

Invocation invocation_in(const Call& call, const Request& request) {
  Invocation invocation =
      invocation_of(request.function, call.symbol, request.sizes, request.values, request.extra);
  invocation.is_cooperative = call.plain_name() == "cuLaunchCooperativeKernel";
  for (unsigned at = 0; request.config != nullptr && at < request.config->numAttrs; ++at)
    invocation.take(request.config->attrs[at]);
  return invocation;
}

void before_launch(const Call& call, const Request& request, CUstream stream) {
  // A kernel's first launches show what it reads of shared memory.
  constexpr std::uint64_t kFirstLaunches = 4;
  const Invocation invocation = invocation_in(call, request);
  const Function& function = *invocation.function;
  UnderWay& now = under_way.emplace(
      UnderWay{describe_launch(invocation, call.context), take_clock(call.context)});
  now.inspected = wants_inspection() && finish_stream(stream);
  if (now.inspected) inspect_before(now.launch);
  if (wants_census(now.launch, function) && finish_stream(stream))
    now.census.emplace(now.launch, function.mentioned);
  if (function.has_shared_memory || request.sizes[6] > 0) {
    function.entry->has_local_memory = true;
    if (function.entry->launches < kFirstLaunches && !follows_order())
      fill_shared_memory(call.context, stream, local_filling());
  }
  launching(now.launch);
  take_turn(call, stream, [&] {
    Command command = launch_command("the launch", now.launch);
    command.has_atomics = function.code.has_atomics;
    command.may_signal_host = function.code.has_atomics || function.code.has_fences;
    command.repeat = repeater(call, request, invocation);
    return command;
  });
  if (now.clock.end != nullptr) TWINBENCH_CU(cuEventRecord)(now.clock.start, stream);
}

void after_launch(const Call& call, const Request& request, CUstream stream) {
  UnderWay now = *std::exchange(under_way, std::nullopt);
  stop_clock(now.clock, stream, call.succeeded() ? now.launch.entry : nullptr);
  take_turn(call, stream, {});
  if (!call.succeeded()) {
    if (note_fault(call.status)) return;
    const auto& sizes = request.sizes;
    return refused(
        now.launch, "the launch",
        fmt::format("{}, for {} x {} x {} blocks of {} x {} x {} threads", error_name(call.status),
                    sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5]));
  }
  launched(now.launch);
  expect_results(now.launch, stream);
  if (now.census && finish_stream(stream)) now.census->report_new(now.launch);
  if (now.inspected && finish_stream(stream)) inspect_after(now.launch);
}

void watch_launch(const Call& call, const Request& request) {
  CUstream stream = call.resolved(request.stream);
  if (takes_captures()) {
    if (call.returned) return end_capture(call);
    if (!is_capturing()) begin_capture(call, stream, invocation_in(call, request));
    return;
  }
  if (!call.returned && !is_capturing()) before_launch(call, request, stream);
  if (call.returned && under_way) after_launch(call, request, stream);
}

}  // namespace

void on_launch(const Call& call) {
  struct Plain {
    CUfunction function;
    LaunchSizes sizes;
    CUstream stream;
    void** values;
    void** extra;  // a cooperative launch's parameters end before it
  };
  const auto& asked = call.as<Plain>();
  watch_launch(call,
               {asked.function, asked.sizes, asked.stream, asked.values,
                std::string_view(call.name).starts_with("cuLaunchKernel") ? asked.extra : nullptr});
}

void on_launch_with_config(const Call& call) {
  struct Configured {
    const CUlaunchConfig* config;
    CUfunction function;
    void** values;
    void** extra;
  };
  const auto& [config, function, values, extra] = call.as<Configured>();
  if (config == nullptr) return;
  watch_launch(call, {function,
                      {config->gridDimX, config->gridDimY, config->gridDimZ, config->blockDimX,
                       config->blockDimY, config->blockDimZ, config->sharedMemBytes},
                      config->hStream,
                      values,
                      extra,
                      config});
}

void on_refused_launch(const char* symbol, const std::string& detail) {
  refused({parse_signature(platform::demangled(symbol == nullptr ? "" : symbol)).name},
          "the launch", detail);
}

void collect_times() {
  // Under its first name, which every driver has.
  static const auto kElapsed = reinterpret_cast<CUresult (*)(float*, CUevent, CUevent)>(
      platform::guest_symbol(platform::kCudaLibrary, "cuEventElapsedTime"));
  const std::lock_guard lock(launches().mutex);
  for (std::deque<Stopclock>& running = launches().running; !running.empty(); running.pop_front()) {
    const Stopclock& clock = running.front();
    float milliseconds = 0;
    const CUresult status = kElapsed(&milliseconds, clock.start, clock.end);
    if (status == CUDA_ERROR_NOT_READY) break;
    if (status == CUDA_SUCCESS && clock.kernel != nullptr)
      report_time(*clock.kernel, static_cast<std::uint64_t>(1e6 * milliseconds));
    launches().spare.push_back(clock);
  }
}

void note_untimed_work() {
  launches().has_untimed_work = true;
}

void note_idle() {
  launches().has_untimed_work = false;
}

bool is_idle() {
  collect_times();
  const std::lock_guard lock(launches().mutex);
  return launches().running.empty() && !launches().has_untimed_work;
}

void forget_launches(CUcontext context) {
  const std::lock_guard lock(launches().mutex);
  const auto is_gone = [&](const Stopclock& clock) { return clock.context == context; };
  std::erase_if(launches().running, is_gone);
  std::erase_if(launches().spare, is_gone);
}

}  // namespace twinbench::watch
