// OpenCL code with a bug in each mode, unless 1 follows the mode. It exits with 0 whatever it
// computes.

#include <atomic>

#include "examples/opencl/common.hpp"
#include "tests/check/programs/modes.hpp"

namespace {

const char* const kSource = R"(
kernel void stir(global const int* from, global int* to) {
  to[get_global_id(0)] = 3 * from[get_global_id(0)] + 1;
}

kernel void move(global const int* from, global int* to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}

kernel void add_own(global int* to, int step) {
  to[get_global_id(0)] += get_global_id(0) % 2 * step;
}

kernel void bins(global int* counts, int clears) {
  local int own[64];
  int item = get_local_id(0);
  if (clears) own[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  own[(item + 1) % 64] += 1;
  barrier(CLK_LOCAL_MEM_FENCE);
  counts[get_global_id(0)] = own[item];
}

kernel void tail(global int* values, int clears) {
  local int own[64];
  int item = get_local_id(0);
  if (get_global_id(0) < 1000) own[item] = values[get_global_id(0)]; else if (clears) own[item] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = own[63 - item];
}

kernel void place(global int* unused, global float3* points) {
  global float* own = (global float*)(points + get_global_id(0));
  own[0] = own[1] = own[2] = 1;
}

kernel void scale(global int* unused, global float3* points) {
  points[get_global_id(0)] *= 2;
}

kernel void leave_early(global int* values, int stay) {
  if (get_global_id(0) >= 1000 && !stay) return;
  barrier(CLK_GLOBAL_MEM_FENCE);
  values[get_global_id(0)] += 1;
}

kernel void mirror(global int* values, int fences_all) {
  int first = get_group_id(0) * 64, own = values[first + get_local_id(0)];
  if (fences_all) barrier(CLK_GLOBAL_MEM_FENCE); else barrier(CLK_LOCAL_MEM_FENCE);
  values[first + 63 - get_local_id(0)] = own;
}

#ifdef WIDE
typedef double real;
#else
typedef float real;
#endif
typedef real extent;
kernel void root(global extent* values, int least) {
  values[get_global_id(0)] = sqrt((extent)max(least, (int)get_global_id(0) - 5));
}

kernel void brighten(read_only image2d_t image, global int* to) {
  int i = get_global_id(0);
  to[i] = read_imagei(image, (int2)(i % 32, i / 32)).x + 1;
}

kernel void fetch(read_only image1d_buffer_t image, global int* to) {
  to[get_global_id(0)] = read_imagei(image, (int)get_global_id(0)).x;
})";

Gpu gpu;
cl_program program;
int values[kCount];

void set_up() {
  gpu = open_gpu();
  program = build(gpu.context, kSource);
  count_from(0, values);
}

bool is_fixed() {
  return mode_number == 1;
}

cl_mem counting() {
  return make_buffer(gpu.context, kBytes, values);
}

template <class Second>
void run(const char* name, cl_mem first, Second second, cl_command_queue queue = gpu.queue) {
  cl_kernel kernel = make_kernel(program, name);
  set_arguments(kernel, first, second);
  CHECK(launch(queue, kernel, kCount, kGroup));
}

void use(cl_mem buffer) {
  read_buffer(gpu.queue, buffer, kBytes, values);
  printf("%d\n", values[kCount / 2]);
}

cl_mem stirred() {
  cl_mem buffer = counting();
  run("stir", buffer, buffer);
  return buffer;
}

int* map(cl_mem buffer, cl_map_flags flags) {
  return static_cast<int*>(clEnqueueMapBuffer(gpu.queue, buffer, CL_TRUE, flags, 0, kBytes, 0,
                                              nullptr, nullptr, nullptr));
}

void unmap(cl_mem buffer, int* pointer) {
  CHECK(clEnqueueUnmapMemObject(gpu.queue, buffer, pointer, 0, nullptr, nullptr));
  CHECK(clFinish(gpu.queue));
}

// Its neighbour on the stack is in use meanwhile.
void early_number() {
  int numbers[2] = {0, 0};
  CHECK(clEnqueueReadBuffer(gpu.queue, stirred(), CL_FALSE, 0, sizeof(int), numbers, 0, nullptr,
                            nullptr));
  for (int turn = 0; turn < 100; ++turn) static_cast<volatile int&>(numbers[1]) = turn;
  if (is_fixed()) CHECK(clFinish(gpu.queue));
  printf("%d\n", numbers[0]);
  CHECK(clFinish(gpu.queue));
}

void early_output() {
  CHECK(
      clEnqueueReadBuffer(gpu.queue, stirred(), CL_FALSE, 0, kBytes, values, 0, nullptr, nullptr));
  if (is_fixed()) CHECK(clFinish(gpu.queue));
  REQUIRE(write(STDOUT_FILENO, values + 100, 4) == 4);
  CHECK(clFinish(gpu.queue));
}

void freed_source() {
  constexpr size_t kLarge = 1 << 20;
  cl_mem buffer = make_buffer(gpu.context, kLarge);
  void* source = calloc(kLarge, 1);
  CHECK(
      clEnqueueWriteBuffer(gpu.queue, buffer, is_fixed(), 0, kLarge, source, 0, nullptr, nullptr));
  if (!is_fixed()) usleep(100'000);
  free(source);
  run("stir", buffer, buffer);
  use(buffer);
}

void after_unmap() {
  cl_mem buffer = stirred();
  int* pointer = map(buffer, CL_MAP_READ);
  if (!is_fixed()) unmap(buffer, pointer);
  printf("%d\n", pointer[7]);
  if (is_fixed()) unmap(buffer, pointer);
}

void still_mapped() {
  cl_mem input = counting(), output = counting();
  int* pointer = map(input, CL_MAP_WRITE);
  count_from(7, pointer);
  if (is_fixed()) unmap(input, pointer);
  run("stir", input, output);
  use(output);
}

// Its buffers are too large to be kept for every launch.
void large_queues() {
  constexpr size_t kLarge = 4 << 20;
  cl_mem middle = make_buffer(gpu.context, kLarge), output = counting();
  cl_command_queue other = make_queue(gpu.context, gpu.device);
  run("stir", counting(), middle, other);
  if (is_fixed()) CHECK(clFinish(other));
  run("stir", middle, output);
  use(output);
  CHECK(clFinish(other));
}

void partly_copied() {
  cl_mem input = make_buffer(gpu.context, kBytes), output = make_buffer(gpu.context, kBytes);
  CHECK(clEnqueueWriteBuffer(gpu.queue, input, CL_TRUE, 0, is_fixed() ? kBytes : kBytes - 40,
                             values, 0, nullptr, nullptr));
  run("move", input, output);
  use(output);
}

// Half of the result is still the filling.
void added_to() {
  cl_mem buffer = is_fixed() ? counting() : make_buffer(gpu.context, kBytes);
  run("add_own", buffer, 7);
  use(buffer);
}

void with_flag(const char* kernel, int if_faulty, int if_fixed) {
  cl_mem buffer = counting();
  run(kernel, buffer, is_fixed() ? if_fixed : if_faulty);
  use(buffer);
}

void write_only() {
  cl_mem buffer =
      clCreateBuffer(gpu.context, CL_MEM_COPY_HOST_PTR | (is_fixed() ? 0 : CL_MEM_WRITE_ONLY),
                     kBytes, values, nullptr);
  run("stir", buffer, buffer);
  use(buffer);
}

// With `buffer`, it is correct in either form.
void through_image(cl_mem buffer) {
  const cl_image_format format = {CL_R, CL_SIGNED_INT32};
  cl_image_desc shape{};
  shape.image_type = buffer != nullptr ? CL_MEM_OBJECT_IMAGE1D_BUFFER : CL_MEM_OBJECT_IMAGE2D;
  shape.image_width = buffer != nullptr ? kCount : 32;
  shape.image_height = 32;
  shape.buffer = buffer;
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(gpu.context, CL_MEM_READ_ONLY, &format, &shape, nullptr, &status);
  check(status, "clCreateImage");
  const size_t origin[] = {0, 0, 0}, region[] = {is_fixed() ? 32U : 31U, 32, 1};
  if (buffer == nullptr)
    CHECK(clEnqueueWriteImage(gpu.queue, image, CL_TRUE, origin, region, 0, 0, values, 0, nullptr,
                              nullptr));
  cl_mem output = counting();
  run(buffer != nullptr ? "fetch" : "brighten", image, output);
  use(output);
}

void shared_memory() {
  void* shared = clSVMAlloc(gpu.context, CL_MEM_READ_WRITE, kBytes, 0);
  REQUIRE(shared != nullptr);
  if (is_fixed())
    CHECK(clEnqueueSVMMemcpy(gpu.queue, CL_TRUE, shared, values, kBytes, 0, nullptr, nullptr));
  cl_kernel kernel = make_kernel(program, "stir");
  for (const cl_uint index : {0, 1}) CHECK(clSetKernelArgSVMPointer(kernel, index, shared));
  CHECK(launch(gpu.queue, kernel, kCount));
  CHECK(clEnqueueSVMMemcpy(gpu.queue, CL_TRUE, values, shared, kBytes, 0, nullptr, nullptr));
}

cl_event start_read(cl_event after = nullptr) {
  cl_event read = nullptr;
  CHECK(clEnqueueReadBuffer(gpu.queue, stirred(), CL_FALSE, 0, kBytes, values,
                            after != nullptr ? 1 : 0, after != nullptr ? &after : nullptr, &read));
  CHECK(clFlush(gpu.queue));
  return read;
}

void use_values() {
  printf("%d\n", values[kCount / 2]);
  CHECK(clFinish(gpu.queue));
}

void with_callback() {
  std::atomic<bool> has_come = false;
  const auto note = [](cl_event, cl_int, void* flag) {
    *static_cast<std::atomic<bool>*>(flag) = true;
  };
  CHECK(clSetEventCallback(start_read(), CL_COMPLETE, note, &has_come));
  while (is_fixed() && !has_come) usleep(100);
  use_values();
  while (!has_come) usleep(100);
}

void polled_once() {
  cl_event read = start_read();
  cl_int state = CL_QUEUED;
  while (state > (is_fixed() ? CL_COMPLETE : CL_SUBMITTED))
    CHECK(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, nullptr));
  use_values();
}

void behind_a_gate() {
  cl_event gate = clCreateUserEvent(gpu.context, nullptr);
  cl_event read = start_read(gate);
  CHECK(clSetUserEventStatus(gate, CL_COMPLETE));
  if (is_fixed()) CHECK(clWaitForEvents(1, &read));
  use_values();
}

void host_pointer() {
  alignas(4096) static int input[kCount];
  cl_mem output = counting();
  run("stir", clCreateBuffer(gpu.context, CL_MEM_USE_HOST_PTR, kBytes, input, nullptr), output);
  if (is_fixed()) CHECK(clFinish(gpu.queue));
  count_from(1, input);
  use(output);
}

void shared_freed() {
  void* shared = clSVMAlloc(gpu.context, CL_MEM_READ_WRITE, kBytes, 0);
  CHECK(clEnqueueSVMMemcpy(gpu.queue, CL_TRUE, shared, values, kBytes, 0, nullptr, nullptr));
  cl_mem output = counting();
  cl_kernel kernel = make_kernel(program, "stir");
  set_arguments(kernel, output, output);
  CHECK(clSetKernelArgSVMPointer(kernel, 0, shared));
  CHECK(launch(gpu.queue, kernel, kCount));
  if (is_fixed()) CHECK(clFinish(gpu.queue));
  clSVMFree(gpu.context, shared);
  use(output);
}

void read_map() {
  cl_mem buffer = stirred();
  int* pointer = map(buffer, is_fixed() ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ);
  pointer[3] = 0;
  unmap(buffer, pointer);
}

// It is correct in either form.
void vectors_of_three() {
  cl_mem points = make_buffer(gpu.context, 4 * kBytes);
  for (const char* kernel : {"place", "scale"}) run(kernel, counting(), points);
  use(points);
}

constexpr Mode kModes[] = {
    {"with-callback", with_callback},
    {"polled-once", polled_once},
    {"behind-a-gate", behind_a_gate},
    {"host-pointer", host_pointer},
    {"shared-freed", shared_freed},
    {"read-map", read_map},
    {"vectors-of-three", vectors_of_three},
    {"local-tail", [] { with_flag("tail", 0, 1); }},
    {"early-number", early_number},
    {"early-output", early_output},
    {"freed-source", freed_source},
    {"after-unmap", after_unmap},
    {"still-mapped", still_mapped},
    {"large-queues", large_queues},
    {"partly-copied", partly_copied},
    {"added-to", added_to},
    {"unset-local", [] { with_flag("bins", 0, 1); }},
    {"early-return", [] { with_flag("leave_early", 0, 1); }},
    {"wrong-fence", [] { with_flag("mirror", 0, 1); }},
    {"typedef", [] { with_flag("root", -9, 0); }},
    {"write-only", write_only},
    {"image-border", [] { through_image(nullptr); }},
    {"image-over-buffer", [] { through_image(counting()); }},
    {"shared-memory", shared_memory},
};

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv, kModes, set_up);
}
