#include "harness/check/watch/opencl/rig.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "harness/check/watch/opencl/local_memory.hpp"

namespace twinbench::watch {
namespace {

constexpr std::size_t kPage = 4096;
constexpr std::size_t kStagingBytes = 16 << 20;
constexpr std::array<size_t, 3> kOrigin{};

std::size_t in_whole_words(std::size_t bytes) {
  return (bytes + 3) / 4 * 4;
}

const size_t* or_null(const std::vector<std::uint64_t>& sizes) {
  return sizes.empty() ? nullptr : sizes.data();
}

template <class... Values>
void set_arguments(cl_kernel kernel, const Values&... values) {
  cl_uint index = 0;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers
  (clSetKernelArg(kernel, index++, sizeof values, static_cast<const void*>(&values)), ...);
}

}  // namespace

OpenclRig::OpenclRig(Workbench& bench, Capture capture)
    : bench_(bench),
      capture_(std::move(capture)),
      kernel_(bench.kernel_of(capture_)),
      sums_(buffer_of(kMostAtOnce * sizeof(ChangeSums))) {
  for (const CapturedMemory& captured : capture_.memories)
    memories_.push_back(make_memory(captured));
  for (cl_uint index = 0; index < capture_.arguments.size(); ++index) set_argument(index);
  keep_copies();
  for (std::uint32_t number = 0; number < memories_.size(); ++number) copy_image(number, true);
  require_success(clFinish(bench_.queue.get()), "filling its memory");
}

OpenclRig::Mem OpenclRig::buffer_of(std::size_t bytes) {
  return made("finding room for its memory", clReleaseMemObject, clCreateBuffer,
              bench_.context.get(), cl_mem_flags{CL_MEM_READ_WRITE}, bytes, nullptr);
}

// The last word is filled up.
void OpenclRig::write(cl_mem to, std::size_t offset, std::string_view bytes) {
  const std::string rest(in_whole_words(bytes.size()) - bytes.size(), static_cast<char>(filling_));
  for (const std::string_view part : {bytes, std::string_view(rest)}) {
    if (part.empty()) continue;
    require_success(clEnqueueWriteBuffer(bench_.queue.get(), to, CL_TRUE, offset, part.size(),
                                         part.data(), 0, nullptr, nullptr),
                    "filling its memory");
    offset += part.size();
  }
}

OpenclRig::Memory OpenclRig::make_memory(const CapturedMemory& captured) {
  Memory memory{store().bytes_of(captured.contents)};
  const std::size_t bytes = in_whole_words(memory.contents.size());
  const std::size_t margin = kPage * (1 + plan().replay.round % 5);
  const bool has_room = bytes + 2 * margin <= query<cl_ulong>(clGetDeviceInfo, bench_.device,
                                                              CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  // Drivers fail to join an image and a part of a buffer.
  memory.margin = has_room && !captured.image ? margin : 0;
  memory.whole = buffer_of(bytes + 2 * memory.margin);
  const std::string around(memory.margin, static_cast<char>(filling_));
  write(memory.whole.get(), 0, around);
  write(memory.whole.get(), memory.margin, memory.contents);
  write(memory.whole.get(), memory.margin + bytes, around);
  if (captured.image) make_image(memory, *captured.image);
  return memory;
}

void OpenclRig::make_image(Memory& memory, const ImageForm& form) {
  const cl_image_format format{form.channel_order, form.channel_type};
  cl_image_desc shape{form.type, form.region[0], form.region[1], form.region[2],
                      form.region[form.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2]};
  if (form.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) shape.buffer = memory.whole.get();
  memory.image = made("making its image", clReleaseMemObject, clCreateImage, bench_.context.get(),
                      cl_mem_flags{CL_MEM_READ_WRITE}, &format, &shape, nullptr);
}

cl_mem OpenclRig::part_of(Memory& memory, std::uint64_t offset, std::uint64_t bytes) {
  if (memory.margin == 0 && offset == 0) return memory.whole.get();
  Mem& part = memory.parts[{offset, in_whole_words(bytes)}];
  const cl_buffer_region region{memory.margin + offset, in_whole_words(bytes)};
  if (!part) {
    part = made("cutting its memory", clReleaseMemObject, clCreateSubBuffer, memory.whole.get(),
                cl_mem_flags{0}, cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region);
  }
  return part.get();
}

void OpenclRig::set_argument(cl_uint index) {
  const CapturedArgument& argument = capture_.arguments[index];
  const void* handle = nullptr;
  if (argument.kind == ArgumentKind::memory) {
    Memory& memory = memories_[argument.memory];
    memory.is_written |= argument.writable;
    handle = memory.image ? memory.image.get() : part_of(memory, argument.offset, argument.bytes);
  } else if (argument.kind == ArgumentKind::sampler) {
    handle = samplers_
                 .emplace_back(made("making its sampler", clReleaseSampler, clCreateSampler,
                                    bench_.context.get(), argument.sampler[0], argument.sampler[1],
                                    argument.sampler[2]))
                 .get();
  }
  const auto set = [&](size_t size, const void* value) {
    require_success(clSetKernelArg(kernel_.get(), index, size, value), "setting an argument");
  };
  if (handle != nullptr) return set(sizeof handle, static_cast<const void*>(&handle));
  if (argument.kind == ArgumentKind::local) return set(argument.bytes, nullptr);
  set(argument.value.size(), argument.value.data());
}

// Drivers hand out more than they have, so the device's size decides.
void OpenclRig::keep_copies() {
  std::uint64_t taken = 0;
  for (const Memory& memory : memories_) taken += memory.contents.size() * (memory.image ? 2 : 1);
  const auto room =
      query<cl_ulong>(clGetDeviceInfo, bench_.device, CL_DEVICE_GLOBAL_MEM_SIZE) / 4 * 3;
  for (const bool is_written : {true, false}) {
    for (Memory& memory : memories_) {
      if (memory.is_written != is_written || taken + memory.contents.size() > room) continue;
      taken += memory.contents.size();
      memory.before = buffer_of(in_whole_words(memory.contents.size()));
      write(memory.before.get(), 0, memory.contents);
    }
  }
}

void OpenclRig::copy_image(std::uint32_t number, bool to_image) {
  const std::optional<ImageForm>& form = capture_.memories[number].image;
  if (!form || form->type == CL_MEM_OBJECT_IMAGE1D_BUFFER) return;
  cl_mem buffer = memories_[number].whole.get(), image = memories_[number].image.get();
  require_success(
      to_image ? clEnqueueCopyBufferToImage(bench_.queue.get(), buffer, image, 0, kOrigin.data(),
                                            form->region.data(), 0, nullptr, nullptr)
               : clEnqueueCopyImageToBuffer(bench_.queue.get(), image, buffer, kOrigin.data(),
                                            form->region.data(), 0, 0, nullptr, nullptr),
      "copying its image");
}

void OpenclRig::undo(std::uint32_t number, std::uint32_t slot) {
  constexpr std::uint64_t kMostItems = 1 << 18, kGroup = 256;
  Memory& memory = memories_[number];
  const bool is_processor =
      query<cl_device_type>(clGetDeviceInfo, bench_.device, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  const cl_uint run = is_processor ? 1 << 16 : 1;
  const std::size_t step = memory.before ? memory.contents.size() : kStagingBytes;
  copy_image(number, false);
  for (std::size_t offset = 0; offset < memory.contents.size(); offset += step) {
    const std::string_view part = memory.contents.substr(offset, step);
    if (!memory.before) {
      if (!staging_) staging_ = buffer_of(kStagingBytes);
      write(staging_.get(), 0, part);
    }
    const cl_ulong words = in_whole_words(part.size()) / 4;
    set_arguments(bench_.undo.get(), part_of(memory, 0, memory.contents.size()),
                  (memory.before ? memory.before : staging_).get(), cl_ulong{offset / 4}, words,
                  run, number, sums_.get(), slot);
    const size_t one = 1;
    const size_t items = is_processor ? (words + run - 1) / run
                                      : std::min(kMostItems, (words / 16 / kGroup + 1) * kGroup);
    require_success(
        clEnqueueNDRangeKernel(bench_.queue.get(), bench_.undo.get(), 1, nullptr, &items,
                               is_processor ? &one : nullptr, 0, nullptr, nullptr),
        "putting its memory back");
  }
  copy_image(number, true);
}

std::vector<ChangeSums> OpenclRig::repeat(std::size_t count,
                                          std::optional<Placement> /*placement*/) {
  cl_command_queue queue = bench_.queue.get();
  std::vector<ChangeSums> sums(count);
  const std::size_t bytes = count * sizeof(ChangeSums);
  write(sums_.get(), 0, {reinterpret_cast<const char*>(sums.data()), bytes});
  const auto fetch = [&] {
    const Waiting waiting;
    require_success(clEnqueueReadBuffer(queue, sums_.get(), CL_TRUE, 0, bytes, sums.data(), 0,
                                        nullptr, nullptr),
                    "its launch");
  };
  if (is_first_) fill_local_memory({.queue = queue}, filling_);
  for (std::uint32_t slot = 0; slot < count; ++slot) {
    require_success(clEnqueueNDRangeKernel(queue, kernel_.get(), capture_.global.size(),
                                           or_null(capture_.offset), capture_.global.data(),
                                           or_null(capture_.local), 0, nullptr, nullptr),
                    "its launch");
    // A kernel may write what it calls constant, so the first launch shows which memory it changes.
    for (std::uint32_t number = 0; number < memories_.size(); ++number) {
      if (memories_[number].is_written || !is_first_) continue;
      const ChangeSums earlier = sums[0];
      undo(number, slot);
      fetch();
      memories_[number].is_written = sums[0] != earlier;
    }
    is_first_ = false;
    // The rest is looked at once in a while, since a defect may change that too.
    for (std::uint32_t number = 0; number < memories_.size(); ++number) {
      if (memories_[number].is_written || slot + 1 == count) undo(number, slot);
    }
  }
  fetch();
  return sums;
}

}  // namespace twinbench::watch
