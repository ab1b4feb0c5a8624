#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "platform/files.hpp"

namespace twinbench::platform {

// Lines of text, both ways, between a process and its child.
class Channel {
 public:
  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}
  // The child's end.
  static Channel to_parent();

  // From any thread. False if the other side is gone, or takes nothing for a long time.
  bool send(std::string line);
  // Nothing if no whole line came in time, or the other side is gone.
  std::optional<std::string> receive(double seconds);
  bool closed() const { return closed_; }
  void finish_sending();

 private:
  Descriptor socket_;
  std::mutex send_mutex_;
  std::string received_;
  bool closed_ = false;
};

struct ExitStatus {
  int code = 0;
  int signal = 0;  // that killed it; 0 if it exited

  bool clean() const { return code == 0 && signal == 0; }
  bool asked_to_stop() const;  // by Ctrl-C, or as a scheduler asks
  std::string describe() const;
};

// This program, started afresh. It dies with the thread that started it, whatever kills that, and
// does not hear the terminal's Ctrl-C. What it prints goes to standard error.
class ChildProcess {
 public:
  ChildProcess(const std::vector<std::string>& arguments,
               const std::map<std::string, std::string>& extra_environment);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess();  // kills it

  Channel& channel() { return *channel_; }
  // Nothing if it is still running after that long.
  std::optional<ExitStatus> wait(double seconds);

 private:
  int id_ = 0;
  std::optional<Channel> channel_;
  std::optional<ExitStatus> status_;
};

// From here on SIGINT, SIGTERM and SIGHUP only make interrupted() true.
void catch_interrupts();
bool interrupted();

// Makes a write to a closed pipe, or past the limit on file size, fail instead of killing.
void survive_failed_writes();

// Without destructors or exit handlers, in which drivers hang.
[[noreturn]] void exit_now(int code);

}  // namespace twinbench::platform
