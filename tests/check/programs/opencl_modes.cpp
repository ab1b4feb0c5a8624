// Correct OpenCL code in many styles, none of which `twinbench check` may accuse.

#include "examples/opencl/common.hpp"
#include "tests/check/programs/modes.hpp"

namespace {

const char* const kSource = R"(
kernel void add(global const int* from, global int* to, int amount) {
  to[get_global_id(0)] = from[get_global_id(0)] + amount;
}

typedef struct { char tag; int value; } Tagged;
kernel void tag(global Tagged* items) {
  int i = get_global_id(0);
  items[i].tag = i % 100;
  items[i].value = i;
}

kernel void sum_floats(global const float* terms, volatile global float* sum) {
  float term = terms[get_global_id(0)];
  int seen, wanted;
  do {
    seen = as_int(*sum);
    wanted = as_int(as_float(seen) + term);
  } while (atomic_cmpxchg((volatile global int*)sum, seen, wanted) != seen);
}

kernel void append(global int* list, global int* length) {
  int i = get_global_id(0);
  if (i % 3 == 0) list[atomic_inc(length)] = i;
})";

Gpu gpu;
cl_program program;
cl_kernel add_kernel;

void set_up() {
  gpu = open_gpu();
  program = build(gpu.context, kSource);
  add_kernel = make_kernel(program, "add");
}

// Returns the launch's event if it has one to wait for.
cl_event start(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event after = nullptr) {
  const size_t group = kGroup;
  cl_event done = nullptr;
  const bool waits = after != nullptr;
  CHECK(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &group, waits ? 1 : 0,
                               waits ? &after : nullptr, waits ? &done : nullptr));
  count_launch();
  return done;
}

cl_event add(cl_mem from, cl_mem to, int amount, size_t items = kCount,
             cl_command_queue queue = gpu.queue, cl_event after = nullptr) {
  set_arguments(add_kernel, from, to, amount);
  return start(queue, add_kernel, items, after);
}

cl_mem fresh(size_t bytes = kBytes) {
  return make_buffer(gpu.context, bytes);
}

cl_mem counting() {
  int values[kCount];
  count_from(0, values);
  return make_buffer(gpu.context, kBytes, values);
}

cl_mem with_flags(cl_mem_flags flags, void* host = nullptr) {
  cl_int status = CL_SUCCESS;
  cl_mem buffer = clCreateBuffer(gpu.context, flags, kBytes, host, &status);
  check(status, "clCreateBuffer");
  return buffer;
}

bool holds_from(int first, cl_mem buffer, int count = kCount, cl_command_queue queue = gpu.queue) {
  int values[kCount];
  read_buffer(queue, buffer, kBytes, values);
  return counts_from(first, values, count);
}

int* map(cl_mem buffer, cl_map_flags flags, size_t offset = 0) {
  cl_int status = CL_SUCCESS;
  void* values = clEnqueueMapBuffer(gpu.queue, buffer, CL_TRUE, flags, offset, kBytes - offset, 0,
                                    nullptr, nullptr, &status);
  check(status, "clEnqueueMapBuffer");
  return static_cast<int*>(values);
}

void unmap(cl_mem buffer, int* values) {
  CHECK(clEnqueueUnmapMemObject(gpu.queue, buffer, values, 0, nullptr, nullptr));
}

void fill(cl_mem buffer, int value, size_t offset, size_t bytes) {
  CHECK(clEnqueueFillBuffer(gpu.queue, buffer, &value, sizeof value, offset, bytes, 0, nullptr,
                            nullptr));
}

void timings() {
  cl_command_queue queue = make_queue(gpu.context, gpu.device, CL_QUEUE_PROFILING_ENABLE);
  cl_mem values = counting();
  const double began = seconds_now();
  cl_event ready = nullptr;
  CHECK(clEnqueueMarkerWithWaitList(queue, 0, nullptr, &ready));
  cl_event done = add(values, values, 1, kCount, queue, ready);
  REQUIRE(holds_from(1, values, kCount, queue));
  cl_ulong first = 0;
  cl_ulong last = 0;
  cl_command_type type = 0;
  CHECK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_START, sizeof first, &first, nullptr));
  CHECK(clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof last, &last, nullptr));
  CHECK(clGetEventInfo(done, CL_EVENT_COMMAND_TYPE, sizeof type, &type, nullptr));
  REQUIRE(first <= last && type == CL_COMMAND_NDRANGE_KERNEL);
  printf("%lu ns on the device, %f s in process %d\n", last - first, seconds_now() - began,
         getpid());
}

// Calls that fail, each of which the program makes good.
void probe() {
  cl_platform_id platform = nullptr;
  cl_uint count = 0;
  CHECK(clGetPlatformIDs(1, &platform, nullptr));
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ACCELERATOR, 0, nullptr, &count);
  const cl_device_info unknown_query = 0x7FFF;
  clGetDeviceInfo(gpu.device, unknown_query, sizeof count, &count, nullptr);

  const char* source = kSource;
  cl_program second = clCreateProgramWithSource(gpu.context, 1, &source, nullptr, nullptr);
  REQUIRE(clBuildProgram(second, 0, nullptr, "-cl-no-such-option", nullptr, nullptr) != CL_SUCCESS);
  CHECK(clBuildProgram(second, 0, nullptr, "", nullptr, nullptr));

  cl_mem values = counting();
  cl_kernel kernel = make_kernel(second, "add");
  set_arguments(kernel, values, values, 1);
  REQUIRE(launch(gpu.queue, kernel, kCount, kCount - 1) != CL_SUCCESS);
  start(gpu.queue, kernel, kCount);
  REQUIRE(holds_from(1, values));
}

void maps() {
  cl_mem from = with_flags(CL_MEM_READ_ONLY | CL_MEM_ALLOC_HOST_PTR);
  cl_mem to = fresh();
  int* values = map(from, CL_MAP_WRITE_INVALIDATE_REGION);
  count_from(0, values);
  unmap(from, values);
  add(from, to, 1);
  values = map(to, CL_MAP_READ | CL_MAP_WRITE);
  REQUIRE(counts_from(1, values));
  count_from(50, values);
  unmap(to, values);
  add(to, to, 1);
  values = map(to, CL_MAP_READ, kBytes / 2);
  REQUIRE(counts_from(51 + kCount / 2, values, kCount / 2));
  unmap(to, values);
  CHECK(clFinish(gpu.queue));
}

void host_pointers() {
  alignas(4096) static int input[kCount];
  alignas(4096) static int output[kCount];
  count_from(0, input);
  cl_mem from = with_flags(CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, input);
  cl_mem to = with_flags(CL_MEM_WRITE_ONLY | CL_MEM_USE_HOST_PTR, output);
  add(from, to, 1);
  int* values = map(to, CL_MAP_READ);
  REQUIRE(values == output && counts_from(1, output));
  unmap(to, values);
  CHECK(clFinish(gpu.queue));
}

// The watcher may not read or write these from the host either.
void host_access() {
  int values[kCount];
  count_from(0, values);
  cl_mem from = with_flags(CL_MEM_READ_ONLY | CL_MEM_HOST_NO_ACCESS | CL_MEM_COPY_HOST_PTR, values);
  cl_mem middle = with_flags(CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS);
  cl_mem to = with_flags(CL_MEM_WRITE_ONLY | CL_MEM_HOST_READ_ONLY);
  add(from, middle, 1);
  add(middle, to, 1);
  REQUIRE(holds_from(2, to));
}

void sub_buffers() {
  cl_mem whole = counting();
  cl_mem halves[2];
  for (size_t i = 0; i < 2; ++i) {
    const cl_buffer_region region = {i * kBytes / 2, kBytes / 2};
    cl_int status = CL_SUCCESS;
    halves[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check(status, "clCreateSubBuffer");
    add(halves[i], halves[i], 7, kCount / 2);
  }
  REQUIRE(holds_from(7, whole));

  // Guard zones must not show in what a buffer says of itself.
  size_t size = 0;
  size_t offset = 0;
  cl_mem parent = nullptr;
  const auto ask = [](cl_mem buffer, cl_mem_info what, void* answer) {
    CHECK(clGetMemObjectInfo(buffer, what, sizeof(size_t), answer, nullptr));
  };
  ask(whole, CL_MEM_SIZE, &size);
  ask(halves[1], CL_MEM_OFFSET, &offset);
  ask(halves[1], CL_MEM_ASSOCIATED_MEMOBJECT, static_cast<void*>(&parent));
  REQUIRE(size == kBytes && offset == kBytes / 2 && parent == whole);
  ask(whole, CL_MEM_ASSOCIATED_MEMOBJECT, static_cast<void*>(&parent));
  REQUIRE(parent == nullptr);
}

void copies() {
  cl_mem from = counting();
  cl_mem to = fresh();
  for (const size_t offset : {kBytes / 2, size_t{0}}) {
    CHECK(
        clEnqueueCopyBuffer(gpu.queue, from, to, offset, offset, kBytes / 2, 0, nullptr, nullptr));
  }
  add(to, to, 1);
  REQUIRE(holds_from(1, to));
}

void fills() {
  cl_mem buffer = fresh();
  fill(buffer, 10, 0, kBytes / 4);
  fill(buffer, 20, kBytes / 4, 3 * kBytes / 4);
  add(buffer, buffer, 1);
  int values[kCount];
  read_buffer(gpu.queue, buffer, kBytes, values);
  for (int i = 0; i < kCount; ++i) REQUIRE(values[i] == (i < kCount / 4 ? 11 : 21));
}

// A square of 32 by 32 goes up, across and down, in its left and right halves.
void rectangles() {
  constexpr size_t kRow = 32 * sizeof(int);
  const size_t corners[2][3] = {{0, 0, 0}, {kRow / 2, 0, 0}};
  const size_t half[3] = {kRow / 2, 32, 1};
  int values[kCount];
  count_from(0, values);
  cl_mem first = fresh();
  cl_mem second = fresh();
  for (const size_t* at : corners) {
    CHECK(clEnqueueWriteBufferRect(gpu.queue, first, CL_TRUE, at, at, half, kRow, 0, kRow, 0,
                                   values, 0, nullptr, nullptr));
    CHECK(clEnqueueCopyBufferRect(gpu.queue, first, second, at, at, half, kRow, 0, kRow, 0, 0,
                                  nullptr, nullptr));
  }
  add(second, second, 1);
  for (const size_t* at : corners) {
    CHECK(clEnqueueReadBufferRect(gpu.queue, second, CL_TRUE, at, at, half, kRow, 0, kRow, 0,
                                  values, 0, nullptr, nullptr));
  }
  REQUIRE(counts_from(1, values));
}

// A write, two launches and a read, none blocking, which only events keep in order.
void chain(cl_command_queue transfers, cl_command_queue launches, cl_event gate = nullptr) {
  int input[kCount];
  int output[kCount] = {};
  count_from(0, input);
  cl_mem from = fresh();
  cl_mem to = fresh();
  const bool gated = gate != nullptr;
  cl_event step = nullptr;
  cl_event read = nullptr;
  CHECK(clEnqueueWriteBuffer(transfers, from, CL_FALSE, 0, kBytes, input, gated ? 1 : 0,
                             gated ? &gate : nullptr, &step));
  CHECK(clFlush(transfers));
  step = add(from, to, 1, kCount, launches, step);
  step = add(to, from, 2, kCount, launches, step);
  CHECK(clFlush(launches));
  CHECK(clEnqueueReadBuffer(transfers, from, CL_FALSE, 0, kBytes, output, 1, &step, &read));
  if (gated) CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  CHECK(clWaitForEvents(1, &read));
  REQUIRE(counts_from(3, output));
}

void events() {
  chain(gpu.queue, gpu.queue);
}

void queues() {
  chain(gpu.queue, make_queue(gpu.context, gpu.device));
}

// A watcher that waits for each command would wait here for ever.
void user_events() {
  cl_int status = CL_SUCCESS;
  cl_event gate = clCreateUserEvent(gpu.context, &status);
  check(status, "clCreateUserEvent");
  chain(gpu.queue, gpu.queue, gate);
}

void out_of_order() {
  cl_command_queue queue =
      make_queue(gpu.context, gpu.device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  chain(queue, queue);
}

// The threads' calls interleave differently in each run.
void threads() {
  on_threads([](void* number) -> void* {
    const int amount = *static_cast<int*>(number);
    cl_command_queue queue = make_queue(gpu.context, gpu.device);
    cl_kernel kernel = make_kernel(program, "add");
    usleep(static_cast<long>(seconds_now() * 1e9) % 2000);
    cl_mem values = counting();
    set_arguments(kernel, values, values, amount);
    for (int turn = 0; turn < 5; ++turn) start(queue, kernel, kCount);
    REQUIRE(holds_from(5 * amount, values, kCount, queue));
    return nullptr;
  });
}

void child() {
  copies();
  run_child();
}

// The second half comes back to the host as it was allocated, and is not used.
void partly_written() {
  cl_mem to = fresh();
  add(counting(), to, 1, kCount / 2);
  add(to, to, 1, kCount / 2);
  REQUIRE(holds_from(2, to, kCount / 2));
}

// Mapped before anything was read back, and only half written.
void partly_mapped() {
  cl_mem buffer = fresh();
  int* values = map(buffer, CL_MAP_WRITE);
  count_from(0, values, kCount / 2);
  unmap(buffer, values);
  add(buffer, buffer, 1, kCount / 2);
  REQUIRE(holds_from(1, buffer, kCount / 2));
}

// Another thread replaces this one's upload, through a queue of its own, and is joined.
void loader_thread() {
  cl_mem buffer = counting();
  const int zeros[kCount] = {};
  CHECK(clEnqueueWriteBuffer(gpu.queue, buffer, CL_TRUE, 0, kBytes, zeros, 0, nullptr, nullptr));
  CHECK(clFinish(gpu.queue));
  const auto load = [](void* to) -> void* {
    int values[kCount];
    count_from(5, values);
    cl_command_queue queue = make_queue(gpu.context, gpu.device);
    CHECK(clEnqueueWriteBuffer(queue, static_cast<cl_mem>(to), CL_TRUE, 0, kBytes, values, 0,
                               nullptr, nullptr));
    CHECK(clFinish(queue));
    return nullptr;
  };
  pthread_t thread{};
  REQUIRE(pthread_create(&thread, nullptr, load, buffer) == 0);
  pthread_join(thread, nullptr);
  add(buffer, buffer, 1);
  REQUIRE(holds_from(6, buffer));
}

// The child runs the exit handlers, with none of the driver's threads.
void forked_child() {
  cl_mem buffer = counting();
  add(buffer, buffer, 1);
  CHECK(clFinish(gpu.queue));
  const pid_t child = fork();
  if (child == 0) exit(0);
  REQUIRE(waitpid(child, nullptr, 0) == child && holds_from(1, buffer));
}

void padding() {
  Tagged items[kCount];
  cl_mem buffer = fresh(sizeof items);
  cl_kernel tag = make_kernel(program, "tag");
  set_arguments(tag, buffer);
  start(gpu.queue, tag, kCount);
  read_buffer(gpu.queue, buffer, sizeof items, items);
  for (int i = 0; i < kCount; ++i) REQUIRE(items[i].tag == i % 100 && items[i].value == i);
}

// Larger than needed, never seen by the host, and released while its launches may be waiting.
void scratch() {
  cl_mem values = counting();
  for (int turn = 0; turn < 3; ++turn) {
    cl_mem room = fresh(3 * kBytes);
    add(values, room, 1);
    add(room, values, 1);
    CHECK(clReleaseMemObject(room));
  }
  REQUIRE(holds_from(6, values));
}

void atomic_sum() {
  float terms[kCount];
  double exact = 0;
  for (int i = 0; i < kCount; ++i) exact += terms[i] = 1.0F / (1 + i % 97);
  float sum = 0;
  cl_mem device_sum = make_buffer(gpu.context, sizeof sum, &sum);
  cl_kernel kernel = make_kernel(program, "sum_floats");
  set_arguments(kernel, make_buffer(gpu.context, sizeof terms, terms), device_sum);
  start(gpu.queue, kernel, kCount);
  read_buffer(gpu.queue, device_sum, sizeof sum, &sum);
  REQUIRE(sum > 0.9999 * exact && sum < 1.0001 * exact);
}

void atomic_queue() {
  int list[kCount];
  int length = 0;
  cl_mem device_list = fresh();
  cl_mem device_length = make_buffer(gpu.context, sizeof length, &length);
  cl_kernel append = make_kernel(program, "append");
  set_arguments(append, device_list, device_length);
  start(gpu.queue, append, kCount);
  read_buffer(gpu.queue, device_length, sizeof length, &length);
  read_buffer(gpu.queue, device_list, length * sizeof(int), list);
  REQUIRE(lists_multiples_of_3(list, length));
}

void images() {
  const char* const source = R"(
kernel void flatten(read_only image2d_t image, global int* to) {
  int i = get_global_id(0);
  to[i] = read_imagei(image, (int2)(i / 4 % 16, i / 64))[i % 4];
})";
  const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
  cl_image_desc shape{};
  shape.image_type = CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = shape.image_height = 16;
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(gpu.context, CL_MEM_READ_ONLY, &format, &shape, nullptr, &status);
  check(status, "clCreateImage");
  const size_t origin[] = {0, 0, 0};
  const size_t region[] = {16, 16, 1};
  cl_mem copy = fresh();
  CHECK(clEnqueueCopyBufferToImage(gpu.queue, counting(), image, 0, origin, region, 0, nullptr,
                                   nullptr));
  CHECK(clEnqueueCopyImageToBuffer(gpu.queue, image, copy, origin, region, 0, 0, nullptr, nullptr));
  REQUIRE(holds_from(0, copy));
  cl_mem to = fresh();
  cl_kernel flatten = make_kernel(build(gpu.context, source), "flatten");
  set_arguments(flatten, image, to);
  start(gpu.queue, flatten, kCount);
  REQUIRE(holds_from(0, to));
}

void shared_virtual_memory() {
  auto* values = static_cast<int*>(clSVMAlloc(gpu.context, CL_MEM_READ_WRITE, kBytes, 0));
  REQUIRE(values != nullptr);
  CHECK(clEnqueueSVMMap(gpu.queue, CL_TRUE, CL_MAP_WRITE, values, kBytes, 0, nullptr, nullptr));
  count_from(0, values);
  CHECK(clEnqueueSVMUnmap(gpu.queue, values, 0, nullptr, nullptr));
  cl_mem to = fresh();
  set_arguments(add_kernel, to, to, 1);
  CHECK(clSetKernelArgSVMPointer(add_kernel, 0, values));
  start(gpu.queue, add_kernel, kCount);
  REQUIRE(holds_from(1, to));
  clSVMFree(gpu.context, values);
}

// NUMBER launches. The waits keep the driver's own queue from growing.
void small_launches() {
  cl_mem values = counting();
  for (long i = 1; i <= mode_number; ++i) {
    add(values, values, 1, kGroup);
    if (i % 1000 == 0) CHECK(clFinish(gpu.queue));
  }
  REQUIRE(holds_from(mode_number, values, kGroup));
}

// Four launches over NUMBER MiB, which go up before and come down after.
void large_launches() {
  const size_t bytes = mode_number << 20;
  const int count = bytes / sizeof(int);
  auto* values = new int[count];
  count_from(0, values, count);
  cl_mem buffer = make_buffer(gpu.context, bytes, values);
  for (int i = 0; i < 4; ++i) add(buffer, buffer, 1, count);
  read_buffer(gpu.queue, buffer, bytes, values);
  REQUIRE(counts_from(4, values, count));
  delete[] values;
}

constexpr Mode kModes[] = {
    {"timings", timings},
    {"probe", probe},
    {"maps", maps},
    {"host-pointers", host_pointers},
    {"host-access", host_access},
    {"sub-buffers", sub_buffers},
    {"copies", copies},
    {"fills", fills},
    {"rectangles", rectangles},
    {"events", events},
    {"queues", queues},
    {"user-events", user_events},
    {"out-of-order", out_of_order},
    {"threads", threads},
    {"child", child},
    {"partly-written", partly_written},
    {"partly-mapped", partly_mapped},
    {"loader-thread", loader_thread},
    {"fork", forked_child},
    {"padding", padding},
    {"scratch", scratch},
    {"atomic-sum", atomic_sum},
    {"atomic-queue", atomic_queue},
    {"images", images},
    {"svm", shared_virtual_memory},
    {"small", small_launches},
    {"large", large_launches},
};

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv, kModes, set_up);
}
