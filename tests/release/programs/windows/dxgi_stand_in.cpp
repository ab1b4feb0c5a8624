// A stand-in for dxgi.dll. Every card's budget is TWINBENCH_BUDGET: the bytes allowed, and used.

#define CINTERFACE
#include <dxgi1_4.h>

#include <cstdlib>
#include <sstream>

namespace {

IDXGIAdapter3Vtbl adapter_functions = {
    .Release = [](IDXGIAdapter3*) -> ULONG { return 1; },
    .QueryVideoMemoryInfo = [](IDXGIAdapter3*, UINT, DXGI_MEMORY_SEGMENT_GROUP,
                               DXGI_QUERY_VIDEO_MEMORY_INFO* memory) -> HRESULT {
      std::istringstream(std::getenv("TWINBENCH_BUDGET")) >> memory->Budget >> memory->CurrentUsage;
      return S_OK;
    }};
IDXGIAdapter3 adapter = {&adapter_functions};

IDXGIFactory4Vtbl factory_functions = {
    .Release = [](IDXGIFactory4*) -> ULONG { return 1; },
    .EnumAdapterByLuid = [](IDXGIFactory4*, LUID, REFIID, void** found) -> HRESULT {
      *found = &adapter;
      return S_OK;
    }};
IDXGIFactory4 factory = {&factory_functions};

}  // namespace

HRESULT WINAPI CreateDXGIFactory1(REFIID /*kind*/, void** made) {
  *made = &factory;
  return S_OK;
}
