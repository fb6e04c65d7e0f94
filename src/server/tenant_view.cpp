#include <algorithm>
#include <cmath>

#include "monitor/memory.hpp"
#include "server/tenure.hpp"

namespace closwright::server {
namespace {

using monitor::Millis;
using monitor::Place;
using monitor::Span;
using monitor::Window;

class TenantHistory final : public monitor::History {
 public:
  TenantHistory(std::shared_ptr<const Tenure> tenure, std::string tenant,
                std::shared_ptr<const History> history, std::shared_ptr<const monitor::Store> store)
      : tenure_(std::move(tenure)),
        site_(*tenure_->site()),
        tenant_(std::move(tenant)),
        history_(std::move(history)),
        store_(std::move(store)) {}

  [[nodiscard]] std::optional<Span> extent() const override {
    const std::optional<Span> all = history_->extent();
    std::optional<Span> own;
    for (cluster::ServerId server = 0; all && server < site_.cluster.servers.size(); ++server) {
      const auto since = tenure_->since(tenant_, server);
      if (since && *since <= all->until && (!own || *since < own->from)) {
        own = Span{std::max(*since, all->from), all->until};
      }
    }
    return own;
  }

  /// Another's place looks like one that does not exist.
  [[nodiscard]] Window read(const monitor::Query& query) const override {
    const std::map<Place, Millis> own = own_places(query);
    monitor::Query asked = query;
    if (query.places.empty()) {
      for (const auto& [place, since] : own) asked.places.push_back(place);
    }
    Window window = monitor::Folder(query, asked.places).finish();
    std::erase_if(asked.places, [&](const Place& place) { return !own.contains(place); });
    if (asked.places.empty()) return window;
    const Window seen = history_->read(asked);
    std::map<Millis, Millis> grains;
    for (std::size_t to = 0, from = 0; to < window.places.size(); ++to) {
      const auto found = own.find(window.places[to]);
      if (found == own.end()) continue;
      const Millis since = found->second;
      if (!grains.contains(since)) grains[since] = store_->grain(since);
      copy_place(seen, from++, window, to, since, grains[since]);
    }
    return window;
  }

  [[nodiscard]] std::vector<monitor::Probe> probes(Span span) const override {
    std::vector<monitor::Probe> probes = history_->probes(span);
    std::erase_if(probes, [&](const monitor::Probe& probe) {
      return !has(probe.from.device, probe.span.from) || !has(probe.to.device, probe.span.from);
    });
    for (monitor::Probe& probe : probes) probe.hops = probe.hops_back = {};
    return probes;
  }

  [[nodiscard]] std::vector<monitor::JobRun> jobs(Span span) const override {
    std::vector<monitor::JobRun> jobs = history_->jobs(span);
    std::erase_if(jobs, [&](const monitor::JobRun& job) {
      return job.servers.empty() ||
             !std::ranges::all_of(job.servers, [&](const std::string& name) { return has(name, job.from); });
    });
    return jobs;
  }

 private:
  [[nodiscard]] bool has(const std::string& server, Millis then) const {
    return tenure_->has(tenant_, site_.names.device(server).server, then);
  }

  /// Only reported spellings are located: a caller's own could sway how the others are read.
  [[nodiscard]] std::map<Place, Millis> own_places(const monitor::Query& query) const {
    auto all = store_->places();
    if (history_ != store_) {
      const Millis length = std::max<Millis>(1, query.span.until - query.span.from);
      all = std::make_shared<std::vector<Place>>(history_->read({query.span, length, query.metrics}).places);
    }
    const std::vector<monitor::Located> located = site_.network.locate(*all);
    std::map<Place, Millis> own;
    for (std::size_t i = 0; i < located.size(); ++i) {
      if (const auto since = tenure_->since(tenant_, site_.server_at(located[i]))) own[(*all)[i]] = *since;
    }
    return own;
  }

  /// Leaves out each step that may hold anything from before `since`. The reading or roll-up that ends first
  /// in a step may have begun before it.
  static void copy_place(const Window& seen, std::size_t from, Window& window, std::size_t to, Millis since,
                         Millis grain) {
    for (std::size_t step = 0; step < window.steps; ++step) {
      const float seconds = seen.covered(from)[step];
      const Millis start = window.span.from + (static_cast<Millis>(step) * window.step);
      const Millis reach =
          grain > monitor::minute ? grain : std::min<Millis>(grain, std::llround(seconds * 1000));
      if (start - reach < since) continue;
      window.seconds[(to * window.steps) + step] = seconds;
      for (std::size_t metric = 0; metric < window.metrics.size(); ++metric) {
        window.values[(((to * window.metrics.size()) + metric) * window.steps) + step] =
            seen.series(from, metric)[step];
      }
    }
  }

  std::shared_ptr<const Tenure> tenure_;
  const Site& site_;
  std::string tenant_;
  std::shared_ptr<const History> history_;
  std::shared_ptr<const monitor::Store> store_;
};

}  // namespace

std::shared_ptr<const monitor::History> tenant_history(std::shared_ptr<const Tenure> tenure,
                                                       std::string tenant,
                                                       std::shared_ptr<const monitor::History> history,
                                                       std::shared_ptr<const monitor::Store> store) {
  return std::make_shared<TenantHistory>(std::move(tenure), std::move(tenant), std::move(history),
                                         std::move(store));
}

std::optional<KeptAlert> tenant_alert(const Tenure& tenure, const std::string& tenant, const KeptAlert& alert,
                                      const std::vector<monitor::JobRun>& jobs) {
  const Site& site = *tenure.site();
  // The alert's own words may name anything, so none of them is passed on.
  KeptAlert own;
  for (const Place& place : alert.places) {
    if (!tenure.has(tenant, site.server_at(site.network.find(place)), alert.since)) continue;
    own.places.push_back(place);
    if (std::ranges::count(own.where, place.device) == 0) own.where.push_back(place.device);
  }
  if (own.places.empty() && std::ranges::count(alert.tenants, tenant) == 0) return {};
  const auto is_own = [&](const std::string& id) {
    return std::ranges::count(jobs, id, &monitor::JobRun::id) > 0;
  };
  std::ranges::copy_if(alert.jobs, std::back_inserter(own.jobs), is_own);
  std::ranges::copy_if(alert.costs, std::back_inserter(own.costs), is_own, &monitor::Alert::Cost::job);
  own.code = alert.code;
  own.severity = alert.severity;
  own.message = own.places.empty() ? "A fault away from your servers affects them: " + alert.code + "."
                                   : "A fault at your servers: " + alert.code + ".";
  own.remedy = "Tell the fabric's operator this alert's id.";
  own.key = std::to_string(alert.id);
  own.since = alert.since;
  own.tenants = {tenant};
  own.id = alert.id;
  own.until = alert.until;
  own.silenced = alert.silenced;
  return own;
}

}  // namespace closwright::server
