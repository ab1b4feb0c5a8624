// With TWINBENCH_FAULT_CARDS set, every device claims to be one of NVIDIA's cards, whatever fault
// it has besides. With the value "discrete", it also claims memory of its own.

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <string>

#include "tests/faults/layer.hpp"

namespace fault_layer {
namespace {

cl_icd_dispatch undisguised;

// Empty where the truth will do.
std::string card_property(cl_device_id device, cl_device_info name) {
  constexpr cl_device_info kUuid = 0x106A, kLuidValid = 0x106C, kLuid = 0x106D;
  constexpr cl_device_info kBusInfo = 0x410F;
  constexpr cl_device_info kUnifiedMemory = 0x1035;
  if (name == CL_DEVICE_TYPE) return bytes_of(cl_device_type{CL_DEVICE_TYPE_GPU});
  if (name == CL_DEVICE_VENDOR_ID) return bytes_of(cl_uint{0x10DE});
  if (name == kUuid) return std::string(15, '\x5a') + static_cast<char>(index_in_platform(device));
  if (name == kBusInfo) return bytes_of(std::array<cl_uint, 4>{0xabcd, index_in_platform(device)});
  if (name == kLuidValid) return bytes_of(cl_bool{CL_TRUE});
  if (name == kLuid) return bytes_of(cl_ulong{index_in_platform(device)});
  if (name == kUnifiedMemory) {
    return bytes_of<cl_bool>(std::getenv("TWINBENCH_FAULT_CARDS") != std::string("discrete"));
  }
  if (name != CL_DEVICE_EXTENSIONS) return "";
  std::array<char, 4096> own{};
  undisguised.clGetDeviceInfo(device, name, own.size(), own.data(), nullptr);
  return std::string(own.data()) + " cl_khr_device_uuid cl_khr_pci_bus_info" + '\0';
}

cl_int card_info(cl_device_id device, cl_device_info name, size_t size, void* value,
                 size_t* size_returned) {
  const std::string claim = card_property(device, name);
  if (claim.empty()) return undisguised.clGetDeviceInfo(device, name, size, value, size_returned);
  if (value != nullptr) std::memcpy(value, claim.data(), std::min(size, claim.size()));
  if (size_returned != nullptr) *size_returned = claim.size();
  return CL_SUCCESS;
}

}  // namespace

void add_card_disguise(cl_icd_dispatch& layer) {
  undisguised = layer;
  if (std::getenv("TWINBENCH_FAULT_CARDS") != nullptr) layer.clGetDeviceInfo = card_info;
}

}  // namespace fault_layer
