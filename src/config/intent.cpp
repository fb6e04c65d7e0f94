#include "config/intent.hpp"

#include "config/drain.hpp"
#include "config/infiniband/guids.hpp"
#include "config/steps.hpp"

namespace closwright::config {

Intent make_intent(const description::Description& description, const cluster::Cluster& cluster) {
  Intent intent{&description, &cluster, tenancy::resolve_policy(description, cluster)};
  add_devices(intent);
  add_identities(intent);
  for (Fabric& fabric : intent.fabrics) add_qos(intent, fabric);
  add_addresses(intent);
  for (std::uint32_t fabric = 0; fabric < intent.fabrics.size(); ++fabric) add_isolation(intent, fabric);
  for (const std::string& place : description.configuration->drained)
    drain(intent, place, description.configuration->where);
  add_doubts(intent);
  infiniband::find_guids(intent);
  return intent;
}

}  // namespace closwright::config
