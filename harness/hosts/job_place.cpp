#include "harness/hosts/job_place.hpp"

#include <fmt/format.h>

#include <array>
#include <regex>

#include "platform/digest.hpp"
#include "platform/errors.hpp"
#include "platform/quantities.hpp"
#include "platform/system.hpp"

namespace twinbench {
namespace {

struct Starter {
  const char *rank, *hosts;
  std::vector<const char*> job;
};

constexpr std::uint64_t kMostHosts = 1 << 16;

// The innermost first, since one may be started by the next.
const std::array<Starter, 4> kStarters = {{
    {"RANK", "WORLD_SIZE", {"TORCHELASTIC_RUN_ID", "TORCHELASTIC_RESTART_COUNT", "MASTER_PORT"}},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
    {"PMI_RANK", "PMI_SIZE", {"PMI_JOBID", "PMI_KVSNAME"}},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", {"SLURM_STEP_ID", "SLURM_RESTART_COUNT"}},
}};

}  // namespace

std::string JobPlace::name_of(std::size_t other) const {
  return names.size() == hosts ? names[other] : fmt::format("rank {}", other);
}

JobPlace find_job_place() {
  for (const Starter& starter : kStarters) {
    const auto rank = platform::environment(starter.rank),
               hosts = platform::environment(starter.hosts);
    if (!rank || !hosts) continue;
    JobPlace place{.hosts = parse_count(starter.hosts, *hosts, 1, kMostHosts)};
    place.rank = parse_count(starter.rank, *rank, 0, place.hosts - 1);
    if (place.hosts == 1)
      throw InputError("--across-hosts: this job has one task; it needs one on each host");
    std::string job = platform::environment("SLURM_JOB_ID").value_or("") + ' ' + *hosts;
    for (const char* variable : starter.job)
      job += ' ' + platform::environment(variable).value_or("");
    place.job = platform::digest_of(job);
    if (platform::environment("SLURM_PROCID") == rank)
      place.names = expand_host_list(platform::environment("SLURM_STEP_NODELIST").value_or(""));
    return place;
  }
  throw InputError("--across-hosts: start it once on each host, with srun, mpirun or torchrun");
}

std::vector<std::string> expand_host_list(const std::string& list) {
  static const std::regex kEntry(R"((?:[^,\[]|\[[^\]]*\])+)"), kBrackets(R"(\[([^\]]*)\])"),
      kSpan(R"((\d{1,9})(?:-(\d{1,9}))?)");
  std::vector<std::string> names;
  for (std::sregex_iterator entry(list.begin(), list.end(), kEntry), end; entry != end; ++entry) {
    const std::string text = entry->str();
    std::smatch brackets;
    if (!std::regex_search(text, brackets, kBrackets)) names.push_back(text);
    if (brackets.empty()) continue;
    for (std::sregex_iterator span(brackets[1].first, brackets[1].second, kSpan); span != end;
         ++span) {
      const std::string first = (*span)[1], last = (*span)[(*span)[2].matched ? 2 : 1];
      for (auto number = std::stoul(first); number <= std::stoul(last) && names.size() < kMostHosts;
           ++number) {
        const auto more = expand_host_list(fmt::format(
            "{}{:0{}}{}", brackets.prefix().str(), number, first.size(), brackets.suffix().str()));
        names.insert(names.end(), more.begin(), more.end());
      }
    }
  }
  return names;
}

}  // namespace twinbench
