#pragma once

#include <sys/resource.h>

#include <map>
#include <string>
#include <vector>

#include "platform/process.hpp"

// What starting a worker and starting a user's program have in common.
namespace twinbench::platform {

std::vector<std::string> environment_with(const std::map<std::string, std::string>& extra);
std::vector<char*> pointers_to(std::vector<std::string>& texts);
ExitStatus exit_status_of(int raw, const rusage& usage, bool memory_ran_out);

}  // namespace twinbench::platform
