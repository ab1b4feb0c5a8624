#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "results/model/spelling.hpp"

// What a watcher sees of a user's program, the same for both backends. Member names are JSON keys.
namespace twinbench::watch {

using Digest = std::uint64_t;

// The bytes of fresh memory. As floats they are tiny, large and NaN, and as integers two are
// positive and one is negative, so that a sum, a minimum and a maximum each show one of them.
inline constexpr std::array<std::uint8_t, 3> kFillings = {0x0D, 0x4B, 0xFF};
// Each of those is also "true", and more than most counts. This shows an uncleared flag or maximum,
// but it cannot be told from data, so only a run's values are compared under it.
inline constexpr std::uint8_t kZeroFilling = 0;

// Of each kind of step, in a run. Later ones only count towards its totals.
inline constexpr std::uint64_t kMostSteps = 1024;

TWINBENCH_SPELLED_ENUM(ValueType, unknown, u8, i8, u16, i16, u32, i32, u64, i64, f16, f32, f64,
                       bf16)

constexpr bool is_float(ValueType type) {
  return type >= ValueType::f16;
}

// How closely a run is watched: only shown its device; with some launches captured; with what it
// reads back; one command at a time, for what orders them; and with each buffer after each launch.
TWINBENCH_SPELLED_ENUM(Depth, bare, captures, transfers, order, launches)

// In place of a buffer's number.
inline constexpr std::uint64_t kLocalMemory = ~std::uint64_t{0};

// How one run is set up.
struct Setup {
  Depth depth = Depth::transfers;
  std::uint8_t filling = kFillings[0];
  std::uint8_t guard_filling = kFillings[0];
  // One buffer, counted from 1 in the order of making, may get a filling of its own.
  std::uint64_t odd_buffer = 0;
  std::uint8_t odd_filling = 0;
  bool tripwires = false;     // on the host's memory, while a command has not finished with it
  bool probes_input = false;  // it is given an empty line, to see whether it reads its input
  // Commands to look at closely: for their order, or at a lesser depth for their call stacks.
  std::vector<std::string> suspects;

  friend bool operator==(const Setup&, const Setup&) = default;
};

// A kernel's argument, and the buffer that it points into.
struct Place {
  std::string kernel;
  int argument = -1;  // from 0
  std::string name;   // of the argument, where the driver knows it
  std::uint64_t buffer = 0;
};

// An equal part of a step's bytes. The figures are of finite floating-point values. A block has
// none if they would give a value away.
struct Block {
  std::uint64_t offset = 0;
  Digest digest = 0;
  double mean = 0;
  double ripple = 0;         // the mean with every other sign turned
  std::optional<int> scale;  // the exponent of a typical value; null without figures
};

// Bytes that came from the device.
struct Step {
  bool is_result = false;  // the program read them; otherwise the watcher did, after a launch
  // Of every input, launch and size that led to them. Equal questions should get equal answers.
  Digest question = 0;
  // Of what also led to them but may hold noise, such as structures with padding, or could not be
  // seen. Where it differs, a difference in the answers proves nothing.
  Digest unseen = 0;
  Place place;               // of the last launch that could write them
  std::uint64_t launch = 0;  // its number in the run, from 1
  Digest launch_question = 0;
  std::vector<Digest> after;  // the launches that wrote that launch's buffers before it

  std::uint64_t offset = 0;  // in the buffer
  std::uint64_t bytes = 0;
  ValueType type = ValueType::unknown;
  bool type_is_guessed = false;  // from the values, since no signature gives it
  bool is_padded = false;        // vectors of three, whose fourth place holds anything
  bool after_atomics = false;    // a kernel that is known to have some led to them
  int filling = -1;              // the byte that may lie untouched among them
  unsigned fillings = 0;         // a bit for each of kFillings of which they hold a word
  bool is_all_filling = false;
  Digest digest = 0;
  Digest masked_digest = 0;  // the same under every filling, if only untouched words differ
  std::uint64_t nans = 0;
  std::uint64_t first_nan = 0;  // its offset among the bytes
  std::vector<Block> blocks;

  // Of a launch: what its arguments held before it.
  bool given_nan = false;
  std::vector<Place> unwritten;
  unsigned gained = 0;  // those of `fillings` that it brought
};

TWINBENCH_SPELLED_ENUM(
    IncidentKind,
    // A launch, copy, build or argument that the driver refused, and its sequel:
    // the same succeeded, another kernel was given the same buffers, or a result
    // was read as if nothing had happened.
    refused, made_good, replaced, read_anyway,
    overrun,      // a guard zone was written
    bad_address,  // the device itself reported one
    bad_memory,   // or an error that its ECC could not correct
    // One thread undid what another had prepared, which then went on.
    shared_kernel, shared_buffer,
    contended,  // two threads' devices wrote a buffer, and both read it back
    // Before its wait, the host used what a command brings, or changed what it
    // sends. It used a pointer after its unmap. Two commands met in no order.
    early_use, changed_source, after_unmap, overlap,
    possible_overlap,  // by their calls, where their bytes could not be looked at
    wrote_to_read_map,
    made_nan,  // by the device's own count
    traced,    // a suspect's launch, with its stack
    // A sanitizer's reports.
    race, stray_access, divergence, forbidden_access, mapped_access, unset_memory)

struct Incident {
  IncidentKind kind = IncidentKind::refused;
  Place place;
  std::string subject;      // ties a refusal to its sequel; or the later of two calls
  std::string call;         // "clEnqueueNDRangeKernel"
  std::string detail;       // the driver's or the sanitizer's words
  std::int64_t offset = 0;  // of an overrun, from the buffer's start
  std::uint64_t bytes = 0;  // that buffer's size
  std::uint64_t launch = 0;
  std::vector<std::string> stack, other_stack;  // of `call` and of `subject`; the innermost first
};

// What a watcher passes through without seeing it all.
TWINBENCH_SPELLED_ENUM(Gap, images, shared_virtual_memory, graphs, host_memory, mapped_memory,
                       unguarded, untyped, untimed, unwaited, native_kernels, many_steps, no_cupti,
                       unsettled, untripped, shared_memory, unwatched_process)

struct KernelUse {
  std::string name;
  std::uint64_t launches = 0;
  double longest_seconds = 0;
  bool has_atomics = false;  // in its code, or that could not be read
  bool reads_clock = false;
  bool has_local_memory = false;
};

}  // namespace twinbench::watch
