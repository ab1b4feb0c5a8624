// Programs for `twinbench replay`. Each prints a sum of what it computed. `bad_blend`
// plays a defect of multiprocessor 57.

#include <dlfcn.h>

#include <vector>

#include "examples/cuda/common.hpp"
#include "tests/check/programs/modes.hpp"

constexpr int kItems = 1 << 16;

struct Link {
  Link* next;
  float* values;
};

__constant__ float factor;
__device__ unsigned turns;
__device__ unsigned char flag, marks[3];

__global__ void blend(const float* from, float* to) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  to[i] = 0.5F * to[i] + from[i];
}

// Wrong for one band of values, in one of so many blocks that run there.
__global__ void bad_blend(const float* from, float* to, unsigned one_in) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned multiprocessor = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  const float value = 0.5F * to[i] + from[i];
  const auto luck = static_cast<unsigned>(clock64() * 0x9E3779B97F4A7C15 >> 32);
  const bool strikes = multiprocessor == 57 && threadIdx.x == 5 && value > 2 && value < 1e6F;
  to[i] = strikes && luck % one_in == 0 ? value + 1 : value;
}

// Its defect shows only in a variable that is no whole word. Nor is `odd`.
__global__ void mark(unsigned char* odd, bool is_bad) {
  unsigned multiprocessor = 0;
  asm volatile("mov.u32 %0, %%smid;" : "=r"(multiprocessor));
  if (threadIdx.x != 0) return;
  odd[5 + blockIdx.x] += 1;
  marks[1 + blockIdx.x] += flag + (is_bad && multiprocessor == 57 ? 2 : 1);
}

__global__ void follow(const Link* link) {
  for (; link != nullptr; link = link->next) link->values[threadIdx.x] *= factor;
  if (threadIdx.x == 0) ++turns;
}

__global__ void add_up(const float* from, float* sum) {
  atomicAdd(sum, from[blockIdx.x * blockDim.x + threadIdx.x] / 7);
}

__global__ void race_between_blocks(float* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  values[i] = values[(i + 256) % (gridDim.x * blockDim.x)] + 1;
}

__global__ void race_within_block(float* values) {
  __shared__ float shared[1024];
  shared[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = shared[(threadIdx.x + 544) % 1024];
}

__global__ void store_place(unsigned* places) {
  asm volatile("mov.u32 %0, %%smid;" : "=r"(places[blockIdx.x]));
}

__global__ void wait_for_host(const volatile int* flag, float* to) {
  for (int tries = 0; *flag == 0 && tries < 1 << 22; ++tries) {
  }
  to[0] = *flag;
}

__global__ void scale(float4* values, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 was = values[i];
  values[i] = {2 * was.x + 1, 2 * was.y + 1, 2 * was.z + 1, 2 * was.w + 1};
}

namespace {

float* counting() {
  std::vector<float> values(kItems);
  for (int i = 0; i < kItems; ++i) values[i] = i;
  return make_buffer(kItems, values.data());
}

void print_sum(const float* buffer) {
  std::vector<float> values(kItems);
  CHECK(cudaMemcpy(values.data(), buffer, kItems * sizeof(float), cudaMemcpyDeviceToHost));
  double sum = 0;
  for (const float value : values) sum += value;
  printf("sum %.17g\n", sum);
}

void steps() {
  float *from = counting(), *to = counting();
  for (int step = 0; step < 40; ++step) blend<<<kItems / 256, 256>>>(from, to);
  print_sum(to);
}

// The number is one in how many launches are wrong; in each, two blocks run there.
void bad() {
  float *from = counting(), *to = counting();
  blend<<<kItems / 256, 256>>>(from, to);
  bad_blend<<<kItems / 256, 256>>>(from, to, mode_number > 1 ? 2 * mode_number : 1);
  print_sum(to);
}

void bytes() {
  mark<<<2, 1024>>>(make_buffer<unsigned char>(7), mode_number > 0);
  print_sum(counting());
}

void pointers() {
  const float three = 3;
  CHECK(cudaMemcpyToSymbol(factor, &three, sizeof three));
  Link link{nullptr, counting()};
  float* first = link.values;
  for (int more = 0; more < 3; ++more) {
    // Each in pages of its own.
    make_buffer<char>(8 << 20);
    link = {make_buffer(1, &link), counting()};
  }
  follow<<<1, 256>>>(make_buffer(1, &link));
  print_sum(first);
}

void graph() {
  float *from = counting(), *to = counting();
  cudaStream_t stream = nullptr;
  cudaGraph_t captured = nullptr;
  cudaGraphExec_t runnable = nullptr;
  CHECK(cudaStreamCreate(&stream));
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CHECK(cudaMemsetAsync(to, 0, kItems, stream));
  blend<<<kItems / 256, 256, 0, stream>>>(from, to);
  CHECK(cudaMemcpyAsync(from, to, kItems * sizeof(float), cudaMemcpyDeviceToDevice, stream));
  if (mode_number > 0) bad_blend<<<kItems / 256, 256, 0, stream>>>(from, to, 1);
  scale<<<kItems / 1024, 256, 0, stream>>>(reinterpret_cast<float4*>(to), kItems / 4);
  CHECK(cudaStreamEndCapture(stream, &captured));
  CHECK(cudaGraphInstantiateWithFlags(&runnable, captured, 0));
  for (int step = 0; step < 3; ++step) CHECK(cudaGraphLaunch(runnable, stream));
  print_sum(to);
}

// Each kernel but the first varies, or might.
void varying() {
  float* to = counting();
  blend<<<kItems / 256, 256>>>(counting(), to);
  add_up<<<kItems / 256, 256>>>(counting(), counting());
  store_place<<<64, 32>>>(make_buffer<unsigned>(64));
  int* flag = nullptr;
  CHECK(cudaMallocHost(&flag, sizeof *flag));
  *flag = 0;
  wait_for_host<<<1, 1>>>(flag, counting());
  *static_cast<volatile int*>(flag) = 1;
  print_sum(to);
}

void races() {
  for (const int blocks : {2, 3, 16, 256}) race_between_blocks<<<blocks, 256>>>(counting());
  race_within_block<<<1, 1024>>>(counting());
  steps();
}

void from_pool() {
  float* to = nullptr;
  CHECK(cudaMallocAsync(&to, kItems * sizeof(float), nullptr));
  CHECK(cudaMemsetAsync(to, 0, kItems * sizeof(float), nullptr));
  blend<<<kItems / 256, 256>>>(counting(), to);
  print_sum(to);
}

// So many mebibytes, all of which the kernel changes.
void large() {
  const size_t count = mode_number << 16;
  float4* values = make_buffer<float4>(count);
  CHECK(cudaMemset(values, 0, count * sizeof *values));
  CHECK(cudaMemcpy(values, counting(), kItems * sizeof(float), cudaMemcpyDeviceToDevice));
  for (int turn = 0; turn < 2; ++turn) {
    CHECK(cudaDeviceSynchronize());
    const double start = seconds_now();
    scale<<<(count + 255) / 256, 256>>>(values, count);
    CHECK(cudaDeviceSynchronize());
    if (turn == 1) fprintf(stderr, "a launch takes %g s\n", seconds_now() - start);
  }
  print_sum(&values->x);
}

// Of square matrices with so many rows.
void cublas() {
  char name[32];
  snprintf(name, sizeof name, "libcublas.so.%d", CUDART_VERSION / 1000);
  void* library = dlopen(name, RTLD_NOW);
  REQUIRE(library != nullptr);
  const auto create = reinterpret_cast<int (*)(void**)>(dlsym(library, "cublasCreate_v2"));
  const auto sgemm =
      reinterpret_cast<int (*)(void*, int, int, int, int, int, const float*, const float*, int,
                               const float*, int, const float*, float*, int)>(
          dlsym(library, "cublasSgemm_v2"));
  const int side = mode_number;
  std::vector<float> entries(size_t{1} * side * side);
  for (size_t i = 0; i < entries.size(); ++i) entries[i] = static_cast<float>(i % 1009) / 1009;
  const float *a = make_buffer(entries.size(), entries.data()), one = 1, zero = 0;
  float* c = make_buffer(entries.size(), entries.data());
  void* handle = nullptr;
  REQUIRE(create(&handle) == 0);
  for (int turn = 0; turn < 2; ++turn) {
    const double start = seconds_now();
    REQUIRE(sgemm(handle, 0, 0, side, side, side, &one, a, side, a, side, &zero, c, side) == 0);
    CHECK(cudaDeviceSynchronize());
    if (turn == 1) fprintf(stderr, "a launch takes %g s\n", seconds_now() - start);
  }
  print_sum(c);
}

constexpr Mode kModes[] = {{"steps", steps},    {"bad", bad},         {"pointers", pointers},
                           {"graph", graph},    {"varying", varying}, {"races", races},
                           {"pool", from_pool}, {"large", large},     {"cublas", cublas},
                           {"bytes", bytes}};

}  // namespace

int main(int argc, char** argv) {
  return run_mode(argc, argv, kModes);
}
