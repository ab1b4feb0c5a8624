#include "harness/worker/routes.hpp"

#include <array>

#include "backends/sensors/pci_paths.hpp"
#include "workloads/workload.hpp"

namespace twinbench {
namespace {

Pair route_between(Device& from, Device& to) {
  constexpr std::array kByAccess = {Route::host, Route::driver, Route::pcie, Route::nvlink};
  const PeerAccess access = from.reach(to);
  Pair pair{.route = kByAccess.at(static_cast<std::size_t>(access.kind))};
  const auto &own = from.info().pci, &other = to.info().pci;
  if (pair.route == Route::nvlink) {
    pair.distance = "rank " + std::to_string(access.rank);
  } else if (own && other) {
    const sysfs::PciPath path = sysfs::path_between(*own, *other);
    pair.distance = path.distance;
    if (path.iommu && pair.route != Route::host) pair.obstacles.push_back(Obstacle::iommu);
    if (path.acs && pair.route != Route::host) pair.obstacles.push_back(Obstacle::acs);
  }
  return pair;
}

}  // namespace

std::map<std::string, Pair> routes_among(Device& device) {
  const std::vector<Device*> all = device.with_peers();
  std::map<std::string, Pair> routes;
  for (std::size_t from = 0; from < all.size(); ++from) {
    for (std::size_t to = 0; to < all.size(); ++to) {
      if (from != to) routes[pair_key(from, to)] = route_between(*all[from], *all[to]);
    }
  }
  return routes;
}

}  // namespace twinbench
