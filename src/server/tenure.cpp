#include "server/tenure.hpp"

#include <algorithm>

namespace closwright::server {
namespace {

using monitor::Millis;
using monitor::minute;

void charge(monitor::Charges& charges, const monitor::Holding& holding, monitor::Span span,
            const monitor::Traffic& traffic) {
  const Millis until = std::min(span.until, holding.until.value_or(span.until));
  for (Millis at = std::max(span.from, holding.from); at < until;) {
    const Millis start = at / minute * minute;
    const auto part = static_cast<double>(std::min(until, start + minute) - at);
    const auto whole = static_cast<double>(span.until - span.from);
    monitor::Traffic& sum = charges[{start, holding.tenant}];
    sum.tx_bytes += traffic.tx_bytes * part / whole;
    sum.rx_bytes += traffic.rx_bytes * part / whole;
    at = start + minute;
  }
}

}  // namespace

Tenure::Tenure(std::shared_ptr<const Site> site, const std::vector<monitor::Holding>& holdings)
    : site_(std::move(site)), holdings_(site_->cluster.servers.size()) {
  std::unordered_map<std::string_view, std::size_t> ids;
  for (std::size_t id = 0; id < holdings_.size(); ++id) ids.emplace(site_->cluster.servers[id].name, id);
  for (const monitor::Holding& holding : holdings) {
    if (const auto found = ids.find(holding.server); found != ids.end()) {
      holdings_[found->second].push_back(holding);
    }
  }
}

std::optional<Millis> Tenure::since(const std::string& tenant, cluster::ServerId server) const {
  if (server == cluster::none || holdings_[server].empty()) return {};
  const monitor::Holding& last = holdings_[server].back();
  return last.tenant == tenant && !last.until ? std::optional(last.from) : std::nullopt;
}

monitor::Charges Tenure::charges(const monitor::Batch& batch) const {
  monitor::Charges charges;
  const std::string* device = nullptr;
  cluster::ServerId server = cluster::none;
  for (const monitor::Reading& reading : batch.readings) {
    if (device == nullptr || *device != reading.place.device) {
      device = &reading.place.device;
      server = site_->names.device(*device).server;
    }
    if (server == cluster::none) continue;
    monitor::Traffic traffic;
    for (const auto& [metric, value] : reading.values) {
      if (metric == monitor::Metric::tx_bytes) traffic.tx_bytes = value;
      if (metric == monitor::Metric::rx_bytes) traffic.rx_bytes = value;
    }
    if (traffic.tx_bytes + traffic.rx_bytes == 0) continue;
    const monitor::Span span{std::min(reading.span.from, reading.span.until - 1), reading.span.until};
    for (const monitor::Holding& holding : holdings_[server]) charge(charges, holding, span, traffic);
  }
  return charges;
}

std::vector<monitor::Holding> holdings_of(const Site& site) {
  std::vector<monitor::Holding> holdings;
  for (const tenancy::Member& member : site.policy.members) {
    for (const cluster::ServerId server : member.servers) {
      holdings.push_back(
          {site.cluster.servers[server].name, member.spec->name, site.cluster.kind_of(server).gpus});
    }
  }
  return holdings;
}

}  // namespace closwright::server
