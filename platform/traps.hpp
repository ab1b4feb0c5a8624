#pragma once

#include <cstddef>
#include <cstdint>

// Between tripwires.cpp and each system's way of catching an access to a locked page.
namespace twinbench::platform {

std::size_t page_bytes();
void lock_pages(void* start, std::size_t bytes, bool locked);
// Readies the calling thread for a fault.
void prepare_thread();
// From now on, faults and steps go to the two functions below first.
void set_traps();
// Whether this thread could not take a fault with these pages locked.
bool traps_need(std::uintptr_t first, std::uintptr_t end);
// Makes the thread stop after one instruction, or no longer. False where that cannot be done, or
// where it was not stopping.
bool single_step(void* context, bool on);

// False if it is not the wires'.
bool take_fault(std::uintptr_t address, void* context);
bool take_step(void* context);

}  // namespace twinbench::platform
