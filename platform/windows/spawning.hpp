#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "platform/process.hpp"
#include "platform/windows/api.hpp"

// What workers and users' programs have in common.
namespace twinbench::platform {

struct Spawn {
  std::filesystem::path program;  // empty: found by the first word
  std::vector<std::string> words;
  std::map<std::string, std::string> environment;  // on top of this process's
  HANDLE input, output;
  std::vector<HANDLE> others;  // the only other handles that it inherits
};

// A process, and a job that ends it and all that it starts: with this object, or with this process.
class Spawned {
 public:
  explicit Spawned(const Spawn& spawn);

  DWORD failure() const { return failure_; }  // 0 if it has started
  HANDLE job() const { return job_.handle; }
  JOBOBJECT_BASIC_ACCOUNTING_INFORMATION accounts() const;
  // Nothing while it runs.
  std::optional<DWORD> exit_code(double seconds) const;
  void kill() const { ::TerminateJobObject(job_.handle, 1); }

 private:
  Resource job_;
  std::optional<Resource> process_;
  DWORD failure_ = 0;
};

ExitStatus exit_status_of(DWORD code);

// Both ends of a pipe that is read with a time limit. The writer's may have one too.
struct Pipe {
  explicit Pipe(bool writes_with_limit);

  std::optional<Resource> from, to;
};

// The bytes that were read or written in time. Nothing if the other side is gone.
std::optional<std::size_t> read_within(HANDLE pipe, char* to, std::size_t room, double seconds);
std::optional<std::size_t> write_within(HANDLE pipe, std::string_view bytes, double seconds);

}  // namespace twinbench::platform
