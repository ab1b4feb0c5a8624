// The player of CUDA's captures, and of a graph's steps.

#include <optional>

#include "harness/check/watch/cuda/probes.hpp"
#include "harness/check/watch/cuda/replay/pages.hpp"
#include "harness/check/watch/cuda/replay/placing.hpp"
#include "platform/stopwatch.hpp"

namespace twinbench::watch {
namespace {

class CudaRig final : public Rig {
 public:
  CudaRig(CudaWorkbench& bench, std::optional<Placer>& placer, Capture capture)
      : bench_(bench),
        placer_(placer),
        capture_(std::move(capture)),
        function_(bench.function_of(capture_)) {
    const std::vector<CUdeviceptr> addresses = bench.lay_out(capture_.memories);
    for (std::uint32_t number = 0; number < addresses.size(); ++number) {
      const CapturedMemory& memory = capture_.memories[number];
      std::size_t at = untouched_.size();
      add_pages(untouched_, number, addresses[number], memory.bytes_in_pages());
      for (const PageRun& run : memory.pages) {
        for (std::uint64_t left = run.times; left > 0 && at < untouched_.size(); --left)
          untouched_[at++].contents = run.contents;
      }
    }
    std::size_t at = 0;
    for (const std::uint64_t digest : look_at(bench.context, bench.stream, untouched_).digests)
      untouched_[at++].digest = digest;
    int shared_bytes = 0;
    TWINBENCH_CU(cuFuncGetAttribute)(&shared_bytes, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, function_);
    has_shared_memory_ = shared_bytes > 0 || capture_.cuda->sizes[6] > 0;
  }

  std::vector<ChangeSums> repeat(std::size_t count, std::optional<Placement> placement) override {
    constexpr double kRarer = 20;
    const Placer::Place* place = placement ? &placer_->place_of(*placement) : nullptr;
    CUstream stream = place != nullptr ? place->stream : bench_.stream;
    TWINBENCH_MUST("its launch", cuMemsetD8Async, sums_.address, 0, count * sizeof(ChangeSums),
                   stream);
    for (std::size_t slot = 0; slot < count; ++slot) {
      // What an earlier launch left there would make an answer follow its multiprocessor.
      if (has_shared_memory_ && (place != nullptr || !undoer_)) {
        fill_shared_memory(bench_.context, stream, filling_of_round(),
                           place != nullptr ? place->multiprocessors.size() : 0);
      }
      bench_.launch(function_, capture_, stream);
      if (undoer_) undoer_->enqueue(stream, sums_.address + slot * sizeof(ChangeSums), true);
    }
    if (!undoer_) require_its_memory_was_enough();
    // The rest is looked at once in a while, since a defect may change that too.
    if (!undoer_ || since_look_.seconds() > kRarer * look_seconds_) {
      TWINBENCH_MUST("its launch", cuStreamSynchronize, stream);
      undo_the_rest(sums_.address + (count - 1) * sizeof(ChangeSums));
      stream = bench_.stream;
    }
    return sums_.read<ChangeSums>(count, stream);
  }

  // On one part, it may take as many times as long as there are parts.
  std::uint32_t parts(double seconds) override {
    if (!capture_.cuda->may_be_placed) return 0;
    if (!placer_) placer_.emplace(bench_);
    const double limit = device_attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT) != 0 ? 1 : 30;
    return seconds * placer_->parts() < limit ? placer_->parts() : 0;
  }

  std::vector<std::uint64_t> multiprocessors_of(const Placement& placement) override {
    return placer_->place_of(placement).multiprocessors;
  }

 private:
  void require_its_memory_was_enough() const {
    const Waiting waiting;
    const CUresult status = TWINBENCH_CU(cuStreamSynchronize)(bench_.stream);
    if (status == CUDA_SUCCESS) return;
    throw Refusal("it may use memory that is not watched: it failed with " + error_name(status),
                  Refusal::Sequel::ends_process);
  }

  // A page that has changed once is put back after every launch from then on.
  void undo_the_rest(CUdeviceptr sums) {
    constexpr std::size_t kSpareBytes = 512 << 20;
    since_look_ = {};
    const std::vector<KnownPage> changed = take_changed(bench_.context, bench_.stream, untouched_);
    look_seconds_ = since_look_.seconds();
    if (changed.empty() && undoer_) return;
    written_.insert(written_.end(), changed.begin(), changed.end());
    undoer_.reset();
    std::size_t free = 0, total = 0;
    TWINBENCH_MUST("asking for the free memory", cuMemGetInfo, &free, &total);
    undoer_.emplace(bench_.context, bench_.stream, written_, free - std::min(free, kSpareBytes));
    undoer_->enqueue(bench_.stream, sums, true);
  }

  CudaWorkbench& bench_;
  std::optional<Placer>& placer_;
  Capture capture_;
  CUfunction function_;
  bool has_shared_memory_ = false;
  std::vector<KnownPage> untouched_, written_;
  std::optional<Undoer> undoer_;  // from the first launch on
  Scratch sums_{kMostAtOnce * sizeof(ChangeSums)};
  Stopwatch since_look_;
  double look_seconds_ = 0;
};

void transfer(const GraphStep& step, CUstream stream) {
  for (std::uint64_t row = 0; row < step.rows; ++row) {
    const CUdeviceptr to = step.to + row * step.to_pitch;
    if (step.filling_bytes == 0) {
      TWINBENCH_MUST("a copy", cuMemcpyDtoDAsync, to, step.from + row * step.from_pitch, step.width,
                     stream);
    } else if (step.filling_bytes == 4) {
      TWINBENCH_MUST("a fill", cuMemsetD32Async, to, step.filling, step.width / 4, stream);
    } else if (step.filling_bytes == 2) {
      TWINBENCH_MUST("a fill", cuMemsetD16Async, to, step.filling, step.width / 2, stream);
    } else {
      TWINBENCH_MUST("a fill", cuMemsetD8Async, to, step.filling, step.width, stream);
    }
  }
}

// The watcher in this process takes the captures.
void take_steps(const Blob& kept) try {
  CudaWorkbench bench;
  GraphCapture graph = Json::parse(store().bytes_of(kept));
  for (const GraphStep& step : graph.steps) {
    if (step.launch) bench.function_of(*step.launch);
  }
  bench.lay_out(graph.memories);
  for (GraphStep& step : graph.steps) {
    if (step.launch) bench.launch(bench.function_of(*step.launch), *step.launch, bench.stream);
    if (!step.launch) transfer(step, bench.stream);
  }
  TWINBENCH_MUST("a launch", cuStreamSynchronize, bench.stream);
} catch (const Refusal& refusal) {
  report(Repeats{.failure = refusal.what(),
                 .needs_luck = refusal.sequel == Refusal::Sequel::needs_luck});
}

}  // namespace

extern "C" void twinbench_play() {
  if (!is_watched()) return;
  if (const auto& graph = plan().replay.graph) return take_steps(*graph);
  std::optional<CudaWorkbench> bench;
  std::optional<Placer> placer;
  play([&] { bench.emplace(); },
       [&](Capture capture) {
         return std::make_unique<CudaRig>(*bench, placer, std::move(capture));
       });
}

}  // namespace twinbench::watch
