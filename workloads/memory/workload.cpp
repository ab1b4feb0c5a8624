// Memory: verify most of a card's memory where it lies, at the memory's own speed.

#include "workloads/workload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>

#include "backends/kernel.hpp"
#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "programs/memory.hpp"
#include "programs/memory_caches.hpp"
#include "workloads/audit/output_buffer.hpp"
#include "workloads/memory/caches/job.hpp"
#include "workloads/memory/job.hpp"

namespace twinbench {
namespace memory {
namespace {

constexpr std::uint64_t kMiB = 1 << 20;

using SizeFor = std::function<std::uint64_t(Device&)>;

std::uint64_t usual_size(Device& device, bool quick) {
  if (device.info().shares_host_memory) {
    // Unlike a processor's graphics, a Jetson, a GB10 or an MI300A is what its machine is for.
    const DeviceInfo& info = device.info();
    const bool is_main = info.type != DeviceType::cpu &&
                         (info.backend == Backend::cuda || info.memory_bytes >= (64ULL << 30));
    if (quick || !is_main) return (quick ? 64 : 256) * kMiB;
    return std::max(device.free_memory() / 2 / kMiB, std::uint64_t{1}) *
           kMiB;  // the host needs the rest
  }
  return std::min(spare_memory(device), quick ? kMostQuickBytes : ~std::uint64_t{0});
}

SizeFor chosen_size(const std::string& size) {
  if (!size.ends_with('%')) {
    const std::uint64_t bytes = parse_bytes("--size", size);
    if (bytes == 0) throw InputError("--size 0: an empty sweep would test nothing");
    return [bytes](Device&) { return bytes; };
  }
  const double share = parse_percent("--size", size);
  if (share == 0 || share > 0.95) {
    throw InputError(fmt::format("--size {}: a share must be above 0% and at most 95%", size));
  }
  return [share](Device& device) {
    return static_cast<std::uint64_t>(share * static_cast<double>(device.free_memory())) + 1;
  };
}

Cases plan(const Request& request) {
  const auto size = request.option("--size");
  const SizeFor size_for = size ? chosen_size(*size) : [quick = request.quick](Device& device) {
    return usual_size(device, quick);
  };
  // The rule, not the bytes that it comes to: twins never have quite the same free memory.
  const std::string input =
      platform::digest_of("memory " + size.value_or(request.quick ? "quick" : "most"));
  Cases cases;
  const auto add = [&](Method method, CaseInfo info, const SizeFor& bytes) {
    info.unit = "B/s";
    info.shareable = false;
    info.expect_programs = expects<programs::memory>;
    cases.push_back(make_case(info, [=](Device& device, Launcher& launcher) {
      return make_job(method, bytes(device), input, device, launcher);
    }));
  };
  add(Method::march, {.name = "memory/march", .ceiling = Ceiling::memory, .soak_weight = 24},
      size_for);
  add(Method::read, {.name = "memory/read", .ceiling = Ceiling::memory, .soak_weight = 30},
      size_for);
  add(Method::scattered,
      {.name = "memory/scattered", .ceiling = Ceiling::memory, .soak_weight = 14},
      [=](Device& device) {
        // A processor takes long over it.
        return size_for(device) / (!size && device.info().type == DeviceType::cpu ? 8 : 1);
      });
  // The other cases go without what it takes, and a size that the user gave must still fit.
  const std::uint64_t most = (size ? 32 : 2048) * kMiB;
  add(Method::retention, {.name = "memory/retention", .follows_pause = true, .stays_bound = true},
      [=](Device& device) { return std::min(divide_up(size_for(device), 16), most); });
  cases.push_back(make_case({.name = "memory/caches",
                             .unit = "B/s",
                             .shareable = false,
                             .soak_weight = 2,
                             .expect_programs = expects<programs::memory_caches>},
                            caches::make_job));
  return cases;
}

}  // namespace
}  // namespace memory

// Fill's --size asks for fill, so this one counts only where memory is asked for by name.
Workload memory_workload() {
  return {"memory", {{"--size", "SIZE", "How much to sweep", false}}, memory::plan};
}

}  // namespace twinbench
