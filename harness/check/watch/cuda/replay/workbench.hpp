#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "harness/check/watch/cuda/page.h"
#include "harness/check/watch/cuda/replay/driver.hpp"

namespace twinbench::watch {

// The device on which a player works. All of it throws Refusal.
class CudaWorkbench {
 public:
  CudaWorkbench();

  // Each cubin is loaded once.
  CUfunction function_of(const Capture& capture);
  void launch(CUfunction function, Capture& capture, CUstream to) const;
  // Each memory lies where it lay in the program, so that the pointers to it hold. Those of earlier
  // calls are gone. The variables' modules must be loaded. Returns the addresses.
  std::vector<CUdeviceptr> lay_out(std::span<const CapturedMemory> memories);

  CUdevice device = 0;
  CUcontext context = nullptr;
  CUstream stream = nullptr;

 private:
  void map(const std::vector<Extent>& wanted);
  void fill(CUdeviceptr address, const CapturedMemory& memory) const;

  std::map<std::string, CUmodule> modules_;  // by digest
  std::vector<Extent> reserved_, mapped_;
};

}  // namespace twinbench::watch
