// Preloaded before the real libcuda.so.1, it shows the first card a second time, with a context of
// its own. So `peer` can run between two contexts on a host with one card.

#include <cuda.h>
#include <dlfcn.h>

namespace {

template <class Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), name));
}

#define SPELLED(name) #name
#define REAL(function) real<decltype(function)>(SPELLED(function))

CUcontext second_context = nullptr;

}  // namespace

// NOLINTBEGIN(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
CUresult cuDeviceGetCount(int* count) {
  *count = 2;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* card, int index) {
  *card = index;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  return REAL(cuDeviceGetName)(name, length, 0);
}

CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  return REAL(cuDeviceTotalMem)(bytes, 0);
}

CUresult cuDeviceGetUuid_v2(CUuuid* uuid, CUdevice card) {
  const CUresult status = REAL(cuDeviceGetUuid_v2)(uuid, 0);
  uuid->bytes[15] = static_cast<char>(uuid->bytes[15] ^ card);
  return status;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice card) {
  const CUresult status = REAL(cuDeviceGetAttribute)(value, attribute, 0);
  if (attribute == CU_DEVICE_ATTRIBUTE_PCI_BUS_ID) *value ^= card << 7;
  return status;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice card) {
  if (card == 0) return REAL(cuDevicePrimaryCtxRetain)(context, 0);
  const auto create = real<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2");
  const CUresult status = second_context == nullptr ? create(&second_context, 0, 0) : CUDA_SUCCESS;
  *context = second_context;
  return status;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice card) {
  return card == 0 ? REAL(cuDevicePrimaryCtxRelease)(0) : CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int* can, CUdevice, CUdevice) {
  *can = 1;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute, CUdevice, CUdevice) {
  *value = 0;
  return CUDA_SUCCESS;
}
// NOLINTEND(readability-named-parameter, readability-inconsistent-declaration-parameter-name)
