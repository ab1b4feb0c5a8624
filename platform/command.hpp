#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/process.hpp"

// Running a user's program, and leaving nothing of it behind.
namespace twinbench::platform {

struct Command {
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;  // on top of this process's
  double timeout_seconds = 0;
  std::function<void()> at_timeout;  // while the program still lives
  // If given, a pipe is made under this name, for a tool that wants a file to log to.
  std::filesystem::path log;
  std::filesystem::path input;                    // a file; without one, its input is empty
  std::function<void(double seconds)> meanwhile;  // several times a second
  // The same in each run, where the system allows: or pointers inside arguments would look like new
  // inputs.
  bool has_fixed_addresses = true;
};

struct CommandEnd {
  std::optional<ExitStatus> status;  // nothing if it ran out of time, or interrupted() came true
  bool crashed = false;              // by a fault of its own, also as a shell reports one
  bool aborted = false;              // it chose that crash, as a failed assertion does
  bool read_input = false;
  bool was_computing = false;  // when its time ran out
  // A process of its own ran without the watcher, as far as the system tells.
  bool missed_a_process = false;
  std::string output;  // both streams; the middle of a long one is left out
  std::string log;     // its first megabytes
  double seconds = 0;
  std::uint64_t peak_memory_bytes = 0;
};

// It has no terminal, and its addresses are the same each time. When it ends, or this process
// does, all that it started is ended too. Throws InputError if it cannot be started.
CommandEnd run_command(const Command& command);

std::filesystem::path own_program();
// A library of twinbench's, by a path that kPreloadVariable can hold. That may lie in `scratch`.
// Throws EnvironmentError.
std::filesystem::path own_library(const std::string& name, const std::filesystem::path& scratch);

}  // namespace twinbench::platform
