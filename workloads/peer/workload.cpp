// Peer: the links between the cards of a host, and between hosts.

#include "workloads/workload.hpp"

#include "workloads/peer/job.hpp"

namespace twinbench {

Workload peer_workload() {
  const auto plan = [](const Request& request) {
    using peer::Manner;
    Cases cases;
    const auto add = [&](const char* name, Manner manner, Company company) {
      const CaseInfo info{
          .name = name, .unit = "B/s", .wall_clock = true, .shareable = false, .company = company};
      cases.push_back(
          make_case(info, [manner, quick = request.quick](Device& device, Launcher& launcher) {
            return peer::make_job(manner, quick, device, launcher);
          }));
    };
    add("peer/copy", Manner::copy, Company::each_peer);
    add("peer/kernel", Manner::kernel, Company::each_peer);
    add("peer/all", Manner::all, Company::all_peers);
    const CaseInfo of_sum{.name = "peer/all-reduce",
                          .unit = "B/s",
                          .wall_clock = true,
                          .shareable = false,
                          .company = Company::all_peers,
                          .spans_hosts = true};
    cases.push_back(make_case(of_sum, [request](Device& device, Launcher& launcher) {
      return peer::make_all_reduce(request.gathering, request.quick, device, launcher);
    }));
    return cases;
  };
  return {"peer", {}, plan};
}

}  // namespace twinbench
