#include <csignal>

// An OpenCL driver that crashes as it is loaded.
__attribute__((constructor)) static void crash() {
  std::raise(SIGKILL);
}
