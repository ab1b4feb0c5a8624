#pragma once

#include <cstdint>
#include <memory>

#include "backends/dispatch.hpp"
#include "workloads/range.hpp"

namespace twinbench {

// The digest reads whole blocks of this many bytes, counted from the start of a payload.
inline constexpr std::uint64_t kDigestBlockBytes = 64;

// What one work-group reports.
struct DigestRecord {
  std::uint64_t digest;
  std::uint32_t blocks;
  std::uint32_t nonce;
};

struct DigestLaunch {
  const Buffer& words;  // both are an OutputBuffer's
  Buffer& records;
  std::uint32_t groups;
  Range blocks;
  std::uint32_t key;  // subtracted from each word
  std::uint32_t nonce;
  bool starts;  // the first slice writes the records, and later ones add to them
};

class DigestKernel {
 public:
  virtual ~DigestKernel() = default;
  virtual void enqueue(const DigestLaunch& launch) = 0;
};

std::unique_ptr<DigestKernel> make_digest_kernel(Cuda, Device& device);
std::unique_ptr<DigestKernel> make_digest_kernel(OpenCl, Device& device);

}  // namespace twinbench
