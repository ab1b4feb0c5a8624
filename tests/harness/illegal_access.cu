#include "backends/cuda/launch.hpp"
#include "tests/harness/illegal_access.hpp"

namespace twinbench::testing {
namespace {

__global__ void write_through(int* address) {
  *address = 1;
}

}  // namespace

void enqueue_illegal_access(Device& device) {
  cuda::Kernel(device, write_through).launch({1, 1}, nullptr);
}

}  // namespace twinbench::testing
