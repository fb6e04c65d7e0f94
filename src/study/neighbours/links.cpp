#include <algorithm>
#include <map>

#include "study/neighbours/neighbours.hpp"

namespace closwright::study::neighbours {
namespace {

using base::Json;

constexpr std::size_t most_listed = 20;

/// Acknowledgements load a link far less than this share of a tenant's busiest one.
constexpr double least_share = 0.05;

struct Place {
  std::size_t fabric = 0;
  cluster::PortId port = 0;
  std::vector<std::pair<std::size_t, double>> loads;  ///< By tenant.
  double demand = 0;
};

}  // namespace

Json meeting_places(const std::vector<std::string>& tenants, const std::vector<const Outcome*>& alone,
                    const cluster::Cluster& cluster) {
  std::map<std::pair<std::size_t, cluster::PortId>, Place> places;
  for (std::size_t tenant = 0; tenant < tenants.size(); ++tenant) {
    if (!alone[tenant]->ok()) continue;
    const auto loads = alone[tenant]
                           ->simulation.at("port_loads")
                           .get<std::vector<std::tuple<std::size_t, cluster::PortId, double>>>();
    double busiest = 0;
    for (const auto& [fabric, port, load] : loads) busiest = std::max(busiest, load);
    for (const auto& [fabric, port, load] : loads) {
      if (load < least_share * busiest) continue;
      Place& place = places.try_emplace({fabric, port}, Place{fabric, port}).first->second;
      place.loads.emplace_back(tenant, load);
      place.demand += load;
    }
  }
  std::vector<const Place*> shared;
  for (const auto& entry : places) {
    if (entry.second.loads.size() > 1) shared.push_back(&entry.second);
  }
  std::ranges::stable_sort(shared, std::greater{}, &Place::demand);
  Json json{{"shared_links", shared.size()}, {"links", Json::array()}};
  shared.resize(std::min(shared.size(), most_listed));
  for (const Place* place : shared) {
    const cluster::Fabric& fabric = cluster.fabrics[place->fabric];
    Json loads = Json::object();
    for (const auto& [tenant, load] : place->loads) loads[tenants[tenant]] = load;
    json["links"].push_back({{"fabric", fabric.name},
                             {"from", cluster.place_of(place->port, fabric)},
                             {"to", cluster.name_of(fabric.ports()[place->port].peer, fabric)},
                             {"speed_gbps", fabric.link_of(place->port).speed.gbps()},
                             {"demand", place->demand},
                             {"loads", loads}});
  }
  return json;
}

}  // namespace closwright::study::neighbours
