// start_children HOW FIRST SECOND: runs FIRST plainly, and then SECOND in one of these ways.
//   plain      as FIRST
//   hidden     with a console of its own, for which the system starts a process
//   scrubbed   without twinbench's variables
//   as-user    through a function that the watcher does not know

#include <windows.h>

#include <string>
#include <string_view>

namespace {

std::string scrubbed_environment() {
  std::string block;
  for (std::string_view entry = ::GetEnvironmentStringsA(); !entry.empty();
       entry = entry.data() + entry.size() + 1) {
    if (!entry.starts_with("TWINBENCH_")) block.append(entry) += '\0';
  }
  return block;
}

bool run(std::string_view how, const char* program) {
  STARTUPINFOA start{.cb = sizeof start};
  PROCESS_INFORMATION child{};
  std::string variables = scrubbed_environment();
  const BOOL started = how == "as-user"
                           ? ::CreateProcessAsUserA(nullptr, program, nullptr, nullptr, nullptr,
                                                    FALSE, 0, nullptr, nullptr, &start, &child)
                           : ::CreateProcessA(program, nullptr, nullptr, nullptr, FALSE,
                                              how == "hidden" ? CREATE_NO_WINDOW : 0,
                                              how == "scrubbed" ? variables.data() : nullptr,
                                              nullptr, &start, &child);
  return started != 0 && ::WaitForSingleObject(child.hProcess, INFINITE) == WAIT_OBJECT_0;
}

}  // namespace

int main(int count, char** words) {  // NOLINT(bugprone-exception-escape)
  return count == 4 && run("plain", words[2]) && run(words[1], words[3]) ? 0 : 1;
}
