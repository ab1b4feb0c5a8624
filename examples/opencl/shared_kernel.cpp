// The bug: two threads, one for each device, share a kernel object. Arguments belong to that
// object, so a thread often launches with the buffer that the other has just set. Either device
// alone is right, which makes the second card look faulty. The fix: a kernel object for each
// thread.

#include <pthread.h>
#include <unistd.h>

#include "common.hpp"

const char* const kSource = R"(
kernel void brighten(global uint* pixels, uint gain) {
  pixels[get_global_id(0)] *= gain;
})";

constexpr int kFrames = 16;
constexpr int kPixels = 1024;

struct Camera {
  cl_command_queue queue;
  cl_kernel brighten;
  cl_mem frame;
  cl_uint gain;
  cl_ulong brightness;
};

void capture(cl_uint* pixels, int frame) {
  usleep(2000);  // the exposure
  for (int i = 0; i < kPixels; ++i) pixels[i] = (frame + i) % 251;
}

void* film(void* argument) {
  Camera& camera = *static_cast<Camera*>(argument);
  cl_uint pixels[kPixels];
  for (int frame = 0; frame < kFrames; ++frame) {
    set_arguments(camera.brighten, camera.frame, camera.gain);
    capture(pixels, frame);
    CHECK(clEnqueueWriteBuffer(camera.queue, camera.frame, CL_TRUE, 0, sizeof pixels, pixels, 0,
                               nullptr, nullptr));
    CHECK(launch(camera.queue, camera.brighten, kPixels));
    read_buffer(camera.queue, camera.frame, sizeof pixels, pixels);
    for (const cl_uint pixel : pixels) camera.brightness += pixel;
  }
  return nullptr;
}

int main(int argc, char** argv) {
  const bool fixed = has_flag(argc, argv, "--fixed");
  cl_device_id devices[2];
  const cl_uint device_count = find_devices(devices, 2);
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, device_count, devices, nullptr, nullptr, &status);
  check(status, "clCreateContext");
  cl_program program = build(context, kSource);
  cl_kernel shared = make_kernel(program, "brighten");

  Camera cameras[2] = {};
  for (cl_uint i = 0; i < 2; ++i) {
    cameras[i].queue = make_queue(context, devices[i % device_count]);
    cameras[i].brighten = fixed ? make_kernel(program, "brighten") : shared;
    cameras[i].frame = make_buffer(context, kPixels * sizeof(cl_uint));
    cameras[i].gain = 2 + i;
  }
  pthread_t threads[2];
  for (int i = 0; i < 2; ++i) CHECK(pthread_create(&threads[i], nullptr, film, &cameras[i]));
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  printf("the cameras saw %" PRIu64 " and %" PRIu64 "\n", cameras[0].brightness,
         cameras[1].brightness);
}
