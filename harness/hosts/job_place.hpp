#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace twinbench {

// This host's place in a job of torchrun, mpirun or srun, which starts one twinbench on each host.
struct JobPlace {
  std::string job;  // the same on all hosts; an earlier job may have had it too
  std::size_t rank = 0, hosts = 0;
  std::vector<std::string> names;  // by rank, where the starter tells

  std::string name_of(std::size_t other) const;
};

// From the environment. Throws InputError outside a job of two or more.
JobPlace find_job_place();

// The names in one of Slurm's lists, such as "gpu[01-03,7],login".
std::vector<std::string> expand_host_list(const std::string& list);

}  // namespace twinbench
