// The handlers take no lock: the thread that holds one may fault on its own stack.

#include "platform/tripwires.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <span>

#include "platform/native_stack.hpp"
#include "platform/traps.hpp"

namespace twinbench::platform {
namespace {

using Address = std::uintptr_t;

// Each access beside a wire takes some microseconds.
constexpr std::uint64_t kMostStepsOfAWire = 100'000, kMostSteps = 500'000;

struct Wire {
  std::atomic<bool> is_set, is_tripped;
  Address start, end;
  std::size_t width, pitch;
  std::atomic<Address> first_page, last_page;  // what is locked ends before the latter
  std::atomic<std::uint64_t> steps;
  Address tripped_at;
  std::array<void*, 48> frames;
  int depth;

  bool locks(Address address) const {
    return is_set && !is_tripped && first_page <= address && address < last_page;
  }
  bool covers(Address address) const {
    return start <= address && address < end && (address - start) % pitch < width;
  }
};

std::array<Wire, 256> all_wires;
std::atomic<std::size_t> wires_used, wires_set;
std::mutex lifting;
std::atomic<int> lifters;
std::atomic<std::uint64_t> all_steps, openings, openings_at_retry;
std::atomic<bool> fell_short;
std::array<std::atomic<Address>, 16> stepped_pages;
const Address kPage = page_bytes();

std::span<Wire> wires() {
  return {all_wires.data(), wires_used};
}

Address page_of(Address address) {
  return address / kPage * kPage;
}

void protect(Address first, Address last, bool locked) {
  auto* const start = reinterpret_cast<void*>(first);  // NOLINT(performance-no-int-to-ptr)
  if (first < last) lock_pages(start, last - first, locked);
  if (!locked) ++openings;
}

void keep_to_whole_pages(Wire& wire) {
  wire.first_page = page_of(wire.start + kPage - 1);
  wire.last_page = wire.width == wire.pitch ? page_of(wire.end) : 0;
  fell_short = true;
}

void note_trip(Wire& wire, Address address) {
  wire.tripped_at = address;
  wire.depth = return_addresses(wire.frames);
  protect(wire.first_page, wire.last_page, false);
  wire.is_tripped = true;
}

}  // namespace

bool take_fault(Address address, void* context) {
  const Address page = page_of(address);
  const bool is_ours =
      std::ranges::any_of(wires(), [&](auto& wire) { return wire.locks(address); });
  // Another thread may have opened the page meanwhile.
  if (!is_ours) return openings_at_retry.exchange(openings) != openings;
  protect(page, page + kPage, false);
  if (lifters > 0) return true;
  for (Wire& wire : wires()) {
    if (!wire.locks(address)) continue;
    if (wire.covers(address)) {
      note_trip(wire, address);
    } else if (++wire.steps > kMostStepsOfAWire || ++all_steps > kMostSteps ||
               !single_step(context, true)) {
      protect(wire.first_page, wire.last_page, false);
      keep_to_whole_pages(wire);
      protect(wire.first_page, wire.last_page, true);
    } else {
      stepped_pages.at(all_steps % stepped_pages.size()) = page;
    }
  }
  return true;
}

bool take_step(void* context) {
  if (!single_step(context, false)) return false;
  for (auto& stepped : stepped_pages) {
    const Address page = stepped.exchange(0);
    if (page != 0 && lifters == 0 &&
        std::ranges::any_of(wires(), [&](auto& wire) { return wire.locks(page); }))
      protect(page, page + kPage, true);
  }
  return true;
}

TripwiresLifted::TripwiresLifted() {
  prepare_thread();
  const std::lock_guard lock(lifting);
  if (lifters++ > 0) return;
  for (const Wire& wire : wires()) {
    if (wire.is_set && !wire.is_tripped) protect(wire.first_page, wire.last_page, false);
  }
}

TripwiresLifted::~TripwiresLifted() {
  const std::lock_guard lock(lifting);
  if (--lifters > 0 || wires_set == 0) return;
  set_traps();
  for (const Wire& wire : wires()) {
    if (wire.is_set && !wire.is_tripped) protect(wire.first_page, wire.last_page, true);
  }
}

std::optional<int> set_tripwire(const void* start, std::size_t bytes, std::size_t width,
                                std::size_t pitch) {
  const std::lock_guard lock(lifting);
  auto* wire = std::ranges::find_if(all_wires, [](const Wire& one) { return !one.is_set; });
  if (wire == all_wires.end() || bytes == 0 || pitch == 0) return std::nullopt;
  wire->start = reinterpret_cast<Address>(start);
  wire->end = wire->start + bytes;
  wire->width = width;
  wire->pitch = pitch;
  wire->first_page = page_of(wire->start);
  wire->last_page = page_of(wire->end + kPage - 1);
  wire->steps = 0;
  wire->is_tripped = false;
  wire->is_set = true;
  if (traps_need(wire->first_page, wire->last_page)) keep_to_whole_pages(*wire);
  if (traps_need(wire->first_page, wire->last_page)) wire->last_page = 0;
  ++wires_set;
  wires_used = std::max<std::size_t>(wires_used, wire - all_wires.begin() + 1);
  return wire - all_wires.begin();
}

void remove_tripwire(int wire) {
  all_wires.at(wire).is_set = false;
  --wires_set;
}

std::optional<Trip> trip_of(int wire) {
  const Wire& own = all_wires.at(wire);
  if (!own.is_tripped) return std::nullopt;
  return Trip{own.tripped_at - own.start, {own.frames, own.depth}};
}

bool tripwires_fell_short() {
  return fell_short;
}

bool touch(const void* start, std::size_t bytes) {
  const auto first = reinterpret_cast<Address>(start);
  for (Wire& wire : wires()) {
    const Address address = std::max(first, wire.start);
    if (wire.is_set && !wire.is_tripped && address < first + bytes && wire.covers(address))
      note_trip(wire, address);
  }
  return wires_set > 0;
}

}  // namespace twinbench::platform
