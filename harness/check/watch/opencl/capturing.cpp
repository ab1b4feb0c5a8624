#include "harness/check/watch/opencl/capturing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <thread>

#include "harness/check/watch/changes.hpp"
#include "harness/check/watch/choosing.hpp"
#include "harness/check/watch/opencl/kernels.hpp"
#include "harness/check/watch/opencl/memory.hpp"
#include "harness/check/watch/opencl/source_text.hpp"
#include "harness/check/watch/opencl/waits.hpp"
#include "harness/check/watch/summary.hpp"
#include "platform/stopwatch.hpp"
#include "platform/valid_utf8.hpp"

namespace twinbench::watch {
namespace {

// All of a buffer that a launch's arguments cover, or one image.
struct Reach {
  Span span;
  cl_mem image = nullptr;

  // An image is read whole.
  bool read(cl_command_queue queue, std::uint64_t offset, std::span<char> to) const {
    cl_mem from = image != nullptr ? image : static_cast<const OpenclBuffer&>(*span.buffer).whole;
    const auto fetch = [&](cl_mem buffer, std::uint64_t at) {
      return clEnqueueReadBuffer(queue, buffer, CL_TRUE, at, to.size(), to.data(), 0, nullptr,
                                 nullptr) == CL_SUCCESS;
    };
    const auto flags = query<cl_mem_flags>(clGetMemObjectInfo, from, CL_MEM_FLAGS);
    if (image == nullptr && (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY)) == 0)
      return fetch(from, span.offset + offset);
    // What the host may not read, it may still copy.
    const std::shared_ptr<_cl_mem> copy(
        clCreateBuffer(query<cl_context>(clGetMemObjectInfo, from, CL_MEM_CONTEXT), 0, to.size(),
                       nullptr, nullptr),
        clReleaseMemObject);
    const cl_int status = image == nullptr
                              ? clEnqueueCopyBuffer(queue, from, copy.get(), span.offset + offset,
                                                    0, to.size(), 0, nullptr, nullptr)
                              : clEnqueueCopyImageToBuffer(
                                    queue, image, copy.get(), std::array<size_t, 3>().data(),
                                    form_of_image(image)->region.data(), 0, 0, nullptr, nullptr);
    return status == CL_SUCCESS && clFinish(queue) == CL_SUCCESS && fetch(copy.get(), 0);
  }
};

std::vector<Reach> reaches_of(const KernelState& state) {
  std::vector<Reach> reaches;
  for (const Parameter& parameter : state.parameters) {
    if (parameter.shared != nullptr || !state.indirect.empty())
      throw Obstacle("it uses shared virtual memory");
    Span span = span_of(parameter.memory);
    if (!span.buffer) continue;
    cl_mem image = form_of_image(parameter.memory) ? parameter.memory : nullptr;
    const auto same =
        std::ranges::find(reaches, span.buffer, [](auto& one) { return one.span.buffer; });
    if (same == reaches.end()) {
      reaches.push_back({span, image});
    } else if (same->image != image) {
      throw Obstacle("it reaches one memory both as an image and in another way");
    } else {
      const std::uint64_t first = std::min(span.offset, same->span.offset);
      same->span = {span.buffer, first, std::max(span.end(), same->span.end()) - first};
    }
  }
  return reaches;
}

CapturedMemory capture_memory(cl_command_queue queue, const Reach& reach) {
  CapturedMemory memory;
  std::uint64_t bytes = reach.span.bytes;
  if (reach.image != nullptr) {
    memory.image = form_of_image(reach.image);
    bytes = query<size_t>(clGetImageInfo, reach.image, CL_IMAGE_ELEMENT_SIZE);
    for (const std::uint64_t size : memory.image->region) bytes *= size;
  }
  memory.contents =
      kept(store().keep(bytes, [&](std::span<char> to) { return reach.read(queue, 0, to); }));
  return memory;
}

CapturedArgument capture_argument(const Parameter& parameter, const std::vector<Reach>& reaches,
                                  const Capture& capture) {
  if (const Span span = span_of(parameter.memory); span.buffer) {
    const auto reach =
        std::ranges::find(reaches, span.buffer, [](auto& one) { return one.span.buffer; });
    const auto memory = static_cast<std::uint64_t>(reach - reaches.begin());
    return {.kind = ArgumentKind::memory,
            .memory = memory,
            .offset = span.offset - reach->span.offset,
            .bytes = reach->image != nullptr ? capture.memories[memory].contents.bytes : span.bytes,
            .writable = parameter.writable && !is_read_only(parameter.memory)};
  }
  if (parameter.value.empty()) return {.kind = ArgumentKind::local, .bytes = parameter.size};
  if (parameter.is_sampler && parameter.value.size() == sizeof(cl_sampler)) {
    const auto ask = [&](cl_sampler_info name) {
      return query<cl_uint>(
          clGetSamplerInfo,
          std::bit_cast<cl_sampler>(value_at<std::uintptr_t>(parameter.value.data())), name);
    };
    return {.kind = ArgumentKind::sampler,
            .sampler = {ask(CL_SAMPLER_NORMALIZED_COORDS), ask(CL_SAMPLER_ADDRESSING_MODE),
                        ask(CL_SAMPLER_FILTER_MODE)}};
  }
  if (!parameter.name.empty() && parameter.may_be_buffer &&
      parameter.value.find_first_not_of('\0') != std::string::npos)
    throw Obstacle("it uses memory that is not watched");
  return {.value = {parameter.value.begin(), parameter.value.end()}};
}

std::string binary_of(cl_program program, cl_device_id device) {
  std::vector<cl_device_id> devices(
      query<cl_uint>(clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES));
  std::vector<size_t> sizes(devices.size());
  const auto ask = [&](cl_program_info name, auto& list) {
    return clGetProgramInfo(program, name, list.size() * sizeof(void*),
                            static_cast<void*>(list.data()), nullptr) == CL_SUCCESS;
  };
  if (!ask(CL_PROGRAM_DEVICES, devices) || !ask(CL_PROGRAM_BINARY_SIZES, sizes)) return {};
  std::vector<std::string> binaries;
  std::vector<char*> places;
  for (const size_t size : sizes) binaries.emplace_back(size, '\0');
  for (std::string& binary : binaries) places.push_back(binary.data());
  const auto own = std::ranges::find(devices, device);
  return own != devices.end() && ask(CL_PROGRAM_BINARIES, places) ? binaries[own - devices.begin()]
                                                                  : "";
}

void capture_code(Capture& capture, cl_kernel kernel, cl_device_id device, bool may_hear_host) {
  auto* program = query<cl_program>(clGetKernelInfo, kernel, CL_KERNEL_PROGRAM);
  if (query<size_t>(clGetProgramBuildInfo, program, device,
                    CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE) > 0)
    throw Obstacle("its program has variables of its own, which are not watched");
  const std::string source = query_text(clGetProgramInfo, program, CL_PROGRAM_SOURCE);
  std::string code = source_of_kernel(source, capture.kernel);
  if (source.empty() || code.find("#include") != std::string::npos) {
    const std::string binary = binary_of(program, device);
    if (binary.empty() && source.empty()) throw Obstacle("the driver does not give its code");
    if (!binary.empty()) capture.binary = kept(store().keep(binary));
    code += binary;
  }
  if (!source.empty()) capture.source = kept(store().keep(source));
  capture.options = kept(store().keep(options_of(program)));
  capture.built_for = build_target_of(device);
  capture.has_atomics = order_of_atomics_may_show(code);
  capture.reads_clock = mentions_clock(code);
  // Alone it might wait for ever.
  if (may_hear_host && (mentions_atomics(code) || code.find("volatile") != std::string::npos))
    throw Obstacle("it may talk to the host while it runs");
}

std::vector<Reach> capture_launch(Capture& capture, const Queued& queued, cl_kernel kernel,
                                  const KernelState& state) {
  if (!can_wait())
    throw Obstacle("it was launched from a callback, or while a user event was open");
  std::vector<Reach> reaches = reaches_of(state);
  capture_code(capture, kernel,
               query<cl_device_id>(clGetCommandQueueInfo, queued.queue, CL_QUEUE_DEVICE),
               std::ranges::any_of(reaches, [](const Reach& reach) {
                 return reach.span.buffer->host_address() != nullptr;
               }));
  {
    const Waiting waiting;
    if (queued.count > 0) clWaitForEvents(queued.count, queued.after);
    clFinish(queued.queue);
  }
  for (const Reach& reach : reaches)
    capture.memories.push_back(capture_memory(queued.queue, reach));
  for (const Parameter& parameter : state.parameters)
    capture.arguments.push_back(capture_argument(parameter, reaches, capture));
  return reaches;
}

std::optional<std::string> own_answer(cl_command_queue queue, const Capture& capture,
                                      const std::vector<Reach>& reaches) {
  constexpr std::uint64_t kMostAtOnce = 64 << 20;
  const Waiting waiting;
  if (clFinish(queue) != CL_SUCCESS) return std::nullopt;
  ChangeSums sums{};
  for (std::uint32_t at = 0; at < reaches.size(); ++at) {
    const std::string_view before = store().bytes_of(capture.memories[at].contents);
    const std::uint64_t step = reaches[at].image != nullptr ? before.size() : kMostAtOnce;
    for (std::uint64_t offset = 0; offset < before.size(); offset += step) {
      std::string after(std::min(step, before.size() - offset), '\0');
      if (!reaches[at].read(queue, offset, after)) return std::nullopt;
      add_changes(sums, at, offset, before.substr(offset, step), after);
    }
  }
  return answer_of(sums);
}

// Other queues, threads or the host itself may change its memory while the launch runs.
bool works_alone() {
  static const auto kFirstThread = std::this_thread::get_id();
  static std::atomic<bool> has_others = false;
  if (std::this_thread::get_id() != kFirstThread) has_others = true;
  return !has_others && !tally().overlaps;
}

}  // namespace

std::string build_target_of(cl_device_id device) {
  return platform::valid_utf8(query_text(clGetDeviceInfo, device, CL_DEVICE_NAME) + ", " +
                              query_text(clGetDeviceInfo, device, CL_DRIVER_VERSION));
}

cl_int launch_and_capture(const Queued& queued, cl_kernel kernel, Capture capture,
                          const Enqueue& enqueue) {
  const std::optional<KernelState> state = state_of(kernel);
  if (!state || capture.global.empty()) return enqueue(queued.event);
  ++tally().launches;
  tally().last_progress = monotonic_seconds();
  capture.launch = ++state->entry->launches;
  Digest variant = state->build;
  for (const std::uint64_t size : capture.global) variant = mix({variant, size});
  const bool was_alone = works_alone();
  if (!choose_launch(state->name, variant)) return enqueue(queued.event);

  capture.backend = "opencl";
  capture.kernel = state->name;
  ChosenLaunch chosen{state->name};
  std::vector<Reach> reaches;
  try {
    reaches = capture_launch(capture, queued, kernel, *state);
    chosen.capture = kept(store().keep(dump_json(capture, -1)));
  } catch (const Obstacle& obstacle) {
    chosen.obstacle = obstacle.what();
  }
  const cl_int status = enqueue(queued.event);
  if (status != CL_SUCCESS) {
    chosen = {.kernel = state->name,
              .obstacle = fmt::format("the driver refused it: {}", opencl::status_name(status))};
  } else if (chosen.capture && was_alone) {
    chosen.answer = own_answer(queued.queue, capture, reaches);
    if (!works_alone()) chosen.answer.reset();
  }
  if (!chosen.capture || chosen.answer == kNoChange) choose_next(state->name, variant);
  report(chosen);
  return status;
}

}  // namespace twinbench::watch
