#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "backends/dialect.h"
#include "backends/matrix/formats.hpp"

// What one work-group of each load must report. All groups do the same work, so the host does it
// once.
namespace twinbench::arithmetic {

#include "workloads/arithmetic/device/records.h"

struct GroupWork {
  u32 seed = 0;
  u32 rounds = 0;
  u32 lanes = 0;
  u32 local_words = 0;
  u32 ptx_level = 0;
  bool has_wgmma = false;
};

struct Seal {
  std::string unit;          // what it vouches for, with the precision: "the f32 multiply-add"
  std::optional<u32> value;  // none where no specification fixes the bits: the groups must agree
};

// A value that the host can only bound.
struct Bounded {
  u32 seal;  // the one that it went into
  double operand;
  double truth;
};

struct Prediction {
  std::vector<Seal> seals;  // the record's others are 0
  double operations = 0;
  // What the second output holds: samples, or what each group adds to the counters there.
  std::vector<Bounded> samples;
  std::vector<u32> additions;
};

Prediction predict_f32(const GroupWork& work);
Prediction predict_f64(const GroupWork& work);
Prediction predict_f16(const GroupWork& work);
Prediction predict_i32(const GroupWork& work);
Prediction predict_special(const GroupWork& work);
Prediction predict_tensor(const GroupWork& work);
Prediction predict_shared(const GroupWork& work);
Prediction predict_atomic(const GroupWork& work);

// The pieces that those share.

// Of the chaotic map that device/chains.h describes.
template <typename Real>
inline constexpr Real kPull = sizeof(Real) == 4 ? -0x1.734B86p1 : -0x1.734B86A5C396Dp1;
template <typename Real>
inline constexpr Real kPush = sizeof(Real) == 4 ? 0x1.8CB478p-6 : 0x1.8CB4795A3C692p-6;

using Warp = std::array<u32, kWarp>;

constexpr u32 absorbed(u32 seal, u32 bits) {
  return (seal ^ (seal >> 15)) * 0x9E3779B1 + bits;
}

constexpr u32 advance(u32& state) {
  return state = state * 0x915F77F5 + 0x7F4A7C15;
}

Warp lane_seeds(const GroupWork& work);
// `seals` repeats over the group's lanes.
u32 group_seal(std::span<const u32> seals, const GroupWork& work);

}  // namespace twinbench::arithmetic
