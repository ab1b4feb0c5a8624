// OpenCL programs with rarer bugs, and with habits that `twinbench check` must put up with.
#include "examples/opencl/common.hpp"
#include "tests/check/programs/modes.hpp"

namespace {

const char* const kSource = R"(
kernel void add(global const int* from, global int* to, int amount) {
  to[get_global_id(0)] = from[get_global_id(0)] + amount;
}
kernel void add_too(global const int* from, global int* to, int amount) {
  to[get_global_id(0)] = amount + from[get_global_id(0)];
}
kernel void smooth(global const int* from, global int* to) {
  size_t i = get_global_id(0);
  to[i] = from[i] / 2 + from[i + 1] / 2;
}
kernel void reverse(global const int* from, global int* to) {
  to[get_global_id(0)] = from[get_global_size(0) - 1 - get_global_id(0)];
}
kernel void visit(global int* seen, global int* visits) {
  size_t i = get_global_id(0);
  if (!seen[i]) visits[i] += 1;
}
kernel void stir(global uint* state, int rounds) {
  uint x = *state;
  for (int i = 0; i < rounds; ++i) x = x * x + i;
  *state = x;
}
kernel void weigh(global const int* from, global float* to, int unused) {
  size_t i = get_global_id(0);
  to[i] = from[i] * (i < 700 ? 0.5f : WEIGHT);
})";

Gpu gpu;
cl_program program;
int values[kCount];

// WEIGHT stands for whatever a compiler may choose for itself.
void set_up() {
  gpu = open_gpu();
  cl_uint units = 0;
  CHECK(clGetDeviceInfo(gpu.device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, nullptr));
  program = build(gpu.context, kSource, units > 1 ? "-DWEIGHT=0.5f" : "-DWEIGHT=0.75f");
  count_from(0, values);
}

cl_mem counting() {
  return make_buffer(gpu.context, kBytes, values);
}

template <typename... Numbers>
cl_mem apply(const char* name, cl_mem from, Numbers... numbers) {
  cl_kernel kernel = make_kernel(program, name);
  cl_mem to = make_buffer(gpu.context, kBytes);
  set_arguments(kernel, from, to, numbers...);
  CHECK(launch(gpu.queue, kernel, kCount, kGroup));
  return to;
}

void read_back(cl_mem buffer) {
  read_buffer(gpu.queue, buffer, kBytes, values);
}

void stray_read() {
  read_back(apply("add", apply("smooth", counting()), 1));
}

// Both arguments are fresh, and only the first is read.
void unwritten_input() {
  read_back(apply("add_too", apply("add", make_buffer(gpu.context, kBytes), 1), 1));
}

void copied_unwritten() {
  read_back(apply("reverse", make_buffer(gpu.context, kBytes)));
}

// Right on zeros, and wrong in one and the same way on anything else.
void uncleared_flags() {
  cl_kernel visit = make_kernel(program, "visit");
  cl_mem visits = counting();
  set_arguments(visit, make_buffer(gpu.context, kBytes), visits);
  CHECK(launch(gpu.queue, visit, kCount, kGroup));
  read_back(visits);
}

// The first size is no multiple of the group, and nobody looks.
void one_size_fails() {
  cl_kernel add = make_kernel(program, "add");
  for (const size_t size : {kCount - 1, kCount}) {
    cl_mem buffer = counting();
    set_arguments(add, buffer, buffer, 1);
    launch(gpu.queue, add, size, kGroup);
    read_back(buffer);
  }
}

void seed_in_options() {
  char options[64];
  snprintf(options, sizeof options, "-DWEIGHT=%d", getpid() % 1000 * 617 % 1000);
  program = build(gpu.context, kSource, options);
  read_back(apply("weigh", counting(), 0));
}

// Far more work than any test waits for, in launches of some milliseconds.
void long_queue() {
  cl_kernel stir = make_kernel(program, "stir");
  cl_mem state = counting();
  set_arguments(stir, state, 20000000);
  for (int turn = 0; turn < 4000; ++turn) CHECK(launch(gpu.queue, stir, 1, 1));
  read_back(state);
}

// Neither a kernel made in the build's callback nor a user event left unset may hide the overrun.
void hidden_overrun() {
  const char* source = kSource;
  cl_kernel add = nullptr;
  const auto on_built = [](cl_program built, void* kernel) {
    __atomic_store_n(static_cast<cl_kernel*>(kernel), make_kernel(built, "add"), __ATOMIC_RELEASE);
  };
  cl_program own = clCreateProgramWithSource(gpu.context, 1, &source, nullptr, nullptr);
  CHECK(clBuildProgram(own, 0, nullptr, "-DWEIGHT=1", on_built, static_cast<void*>(&add)));
  while (__atomic_load_n(&add, __ATOMIC_ACQUIRE) == nullptr) usleep(1000);
  CHECK(clReleaseEvent(clCreateUserEvent(gpu.context, nullptr)));
  cl_mem short_one = make_buffer(gpu.context, kBytes - 64);
  set_arguments(add, counting(), short_one, 1);
  CHECK(launch(gpu.queue, add, kCount, kGroup));
  read_buffer(gpu.queue, short_one, kBytes - 64, values);
}

void by_device() {
  read_back(apply("add_too", apply("weigh", apply("add", counting(), 1), 0), 0));
}

void fall_back() {
  cl_mem buffer = counting();
  cl_kernel first = make_kernel(program, "add");
  cl_kernel second = make_kernel(program, "add_too");
  set_arguments(first, buffer, buffer, 1);
  set_arguments(second, buffer, buffer, 1);
  if (launch(gpu.queue, first, kCount, kCount - 1) != CL_SUCCESS)
    CHECK(launch(gpu.queue, second, kCount, kGroup));
  read_back(buffer);
}

cl_context both_devices;
cl_device_id devices[2];
cl_mem frame;
pthread_barrier_t uploaded;

// The barrier only makes sure of what chance would soon bring about.
void* film(void* number) {
  const int own = *static_cast<int*>(number);
  cl_command_queue queue = make_queue(both_devices, devices[own]);
  cl_kernel kernel = make_kernel(program, "add");
  int pixels[kCount];
  count_from(own, pixels);
  CHECK(clEnqueueWriteBuffer(queue, frame, CL_TRUE, 0, kBytes, pixels, 0, nullptr, nullptr));
  pthread_barrier_wait(&uploaded);
  set_arguments(kernel, frame, frame, 1);
  CHECK(launch(queue, kernel, kCount, kGroup));
  read_buffer(queue, frame, kBytes, pixels);
  return nullptr;
}

void shared_buffer() {
  REQUIRE(find_devices(devices, 2) == 2);
  both_devices = clCreateContext(nullptr, 2, devices, nullptr, nullptr, nullptr);
  program = build(both_devices, kSource, "-DWEIGHT=1");
  frame = make_buffer(both_devices, kBytes);
  pthread_barrier_init(&uploaded, nullptr, 2);
  int numbers[] = {0, 1};
  pthread_t threads[2];
  for (int& own : numbers) CHECK(pthread_create(&threads[own], nullptr, film, &own));
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
}

constexpr Mode kModes[] = {
    {"stray-read", stray_read},
    {"unwritten-input", unwritten_input},
    {"by-device", by_device},
    {"fall-back", fall_back},
    {"shared-buffer", shared_buffer},
    {"copied-unwritten", copied_unwritten},
    {"uncleared-flags", uncleared_flags},
    {"one-size-fails", one_size_fails},
    {"seed-in-options", seed_in_options},
    {"long-queue", long_queue},
    {"hidden-overrun", hidden_overrun},
};

}  // namespace

int main(int argc, char** argv) {
  // As on its author's machine, where the card is the second platform's.
  if (getenv("SECOND_PLATFORM") != nullptr) {
    cl_uint platforms = 0;
    REQUIRE(clGetPlatformIDs(0, nullptr, &platforms) == CL_SUCCESS && platforms >= 2);
  }
  return run_mode(argc, argv, kModes, set_up);
}
