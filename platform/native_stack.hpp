#pragma once

#include <optional>
#include <span>
#include <string>

// What call_stack.cpp needs of each system.
namespace twinbench::platform {

// Null unless Python is in this process.
void* python_symbol(const char* name);
// Fills the first so many, the innermost first.
int return_addresses(std::span<void*> addresses);
// "FILE+0xOFFSET" of the call, as addr2line takes it. Nothing in the system's libraries and ours.
std::optional<std::string> place_of_call(void* return_address);

}  // namespace twinbench::platform
