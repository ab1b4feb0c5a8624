#include "workloads/common/device_digest.hpp"

namespace twinbench {
namespace {

constexpr std::uint32_t kGroupsPerComputeUnit = 8;
// Some drivers end a work-item's loops after 65,535 turns.
constexpr std::uint64_t kMostTurns = 32768;

}  // namespace

DeviceDigest::DeviceDigest(Device& device, Launcher& launcher)
    : launcher_(launcher),
      kernel_(on_backend(device.info().backend,
                         [&](auto backend) { return make_digest_kernel(backend, device); })),
      groups_(static_cast<std::uint32_t>(device.info().compute_units) * kGroupsPerComputeUnit),
      most_blocks_(groups_ * kMostTurns * (device.info().type == DeviceType::cpu ? 1 : 16)),
      records_(device, launcher, groups_ * sizeof(DigestRecord)) {}

std::uint64_t DeviceDigest::of(const OutputBuffer& output, Range blocks, std::uint32_t key,
                               Audit& audit) {
  const Slicing slicing{.name = "digest", .first = 1 << 16, .most = most_blocks_};
  records_.poison_in_one_write();
  launcher_.launch(slicing, blocks, [&](Range slice) {
    kernel_->enqueue({output.buffer(), records_.buffer(), groups_, slice, key, audit.nonce(),
                      slice.begin == blocks.begin});
  });
  std::uint64_t digest = 0;
  std::uint64_t counted = 0;
  for (const DigestRecord& record : records_.read_as<DigestRecord>(groups_)) {
    if (!audit.expect_nonce("the checking kernel's nonce", record.nonce)) continue;
    digest += record.digest;
    counted += record.blocks;
  }
  audit.expect("the checking kernel's count of blocks", blocks.size(), counted);
  records_.audit_surroundings(audit);
  return digest;
}

}  // namespace twinbench
