#pragma once

#include "backends/device.hpp"
#include "workloads/workload.hpp"

namespace twinbench::peer {

enum class Manner {
  copy,    // from the device to its peer, by the copy engines
  kernel,  // the same way, by the peer's loads and, through CUDA, half by the device's stores
  all,     // from each of them to every other, by the copy engines and at once
};

std::unique_ptr<Job> make_job(Manner manner, bool quick, Device& device, Launcher& launcher);
// The sum over the device, its peers, and those of the gathering's other hosts.
std::unique_ptr<Job> make_all_reduce(const std::optional<Gathering>& gathering, bool quick,
                                     Device& device, Launcher& launcher);

}  // namespace twinbench::peer
