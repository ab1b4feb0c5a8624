#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
}

// Each adds a command whose callback sets `exit_code`.
namespace twinbench {

inline constexpr const char* kAcrossHostsHelp =
    "Also add up across the hosts of an srun, mpirun or torchrun job, which share --out";

void add_accept_command(CLI::App& app, int& exit_code,
                        const std::vector<std::string>& command_line);
void add_check_command(CLI::App& app, int& exit_code);
void add_devices_command(CLI::App& app, int& exit_code);
void add_health_command(CLI::App& app, int& exit_code,
                        const std::vector<std::string>& command_line);
void add_replay_command(CLI::App& app, int& exit_code,
                        const std::vector<std::string>& command_line);
void add_run_command(CLI::App& app, int& exit_code, const std::vector<std::string>& command_line);

}  // namespace twinbench
