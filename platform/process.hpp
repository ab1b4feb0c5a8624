#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "platform/files.hpp"

// Worker processes: starting them, talking to them, and making sure that they end.
namespace twinbench::platform {

// Lines of text, both ways, between a process and its child.
class Channel {
 public:
  explicit Channel(Handle connection) : connection_(std::move(connection)) {}
  // The child's end. Throws InputError if no ChildProcess started this one.
  static Channel to_parent();

  // From any thread. False if the other side is gone, or takes nothing for a long time.
  bool send(std::string line);
  // Nothing if no whole line came in time, or the other side is gone.
  std::optional<std::string> receive(double seconds);
  bool closed() const { return closed_; }
  // The other side then finds the channel closed.
  void finish_sending();

 private:
  // Adds to `received_`, or sets `closed_`. False if nothing happened in time.
  bool read_some(double seconds);

  Handle connection_;
  std::mutex send_mutex_;
  std::string received_;
  bool closed_ = false;
};

// How a process ended.
struct ExitStatus {
  enum class Kind {
    clean,
    failed,         // it exited with another status than 0
    asked_to_stop,  // by a signal that only others send, such as Ctrl-C's or a scheduler's
    over_limit,     // the system ended it for the processor time or the memory that it took
    killed,         // by its own fault, such as a bad address, or by force from outside
  };
  Kind kind = Kind::clean;
  std::string description;  // for the user, in the system's terms: "exited with status 3"

  bool clean() const { return kind == Kind::clean; }
  bool asked_to_stop() const { return kind == Kind::asked_to_stop; }
  bool ended_from_outside() const { return asked_to_stop() || kind == Kind::over_limit; }
  std::string describe() const { return description; }
};

// This program, started afresh. It dies with the thread that started it, whatever kills that, and
// does not hear the terminal's Ctrl-C. What it prints goes to standard error. Throws
// EnvironmentError if it cannot be started.
class ChildProcess {
 public:
  ChildProcess(const std::vector<std::string>& arguments,
               const std::map<std::string, std::string>& extra_environment);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();  // kills it, and what it started

  Channel& channel() { return *channel_; }
  // Nothing if it is still running after that long.
  std::optional<ExitStatus> wait(double seconds);
  // Kills it, and what it started, and spares the destructor the wait for that.
  void abandon();

 private:
  struct Identity;
  std::shared_ptr<Identity> identity_;
  std::optional<Channel> channel_;
  std::optional<ExitStatus> status_;
};

// From here on a request to stop (Ctrl-C, a scheduler, a closed terminal) only makes
// interrupted() true.
void catch_interrupts();
bool interrupted();

// Makes a write to a closed pipe, or past the limit on file size, fail instead of killing.
void survive_failed_writes();
// Fills each standard stream that is closed, so that no file takes its number and gets what is
// printed. Writing to a standard output that was closed still fails. The streams then carry UTF-8
// as it is.
void hold_standard_streams();

// Whoever reads this process's output from a pipe then need not wait for its end.
void release_standard_streams();

// Without destructors or exit handlers, in which drivers hang.
[[noreturn]] void exit_now(int code);

}  // namespace twinbench::platform
