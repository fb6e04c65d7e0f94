#include <mutex>

#include "base/json.hpp"
#include "base/text.hpp"
#include "monitor/probes/flows.hpp"
#include "monitor/probes/plan.hpp"
#include "server/state.hpp"

namespace closwright::server {
namespace {

struct Probing {
  explicit Probing(std::shared_ptr<const Site> own)
      : site(std::move(own)), paths(*site->intent), plan(monitor::plan_probes(paths)) {}

  std::shared_ptr<const Site> site;
  monitor::ProbePaths paths;
  monitor::ProbePlan plan;
};

/// Every agent asks each minute, so it is made once for each version of the description.
std::shared_ptr<const Probing> probing(const State& state) {
  static std::mutex mutex;
  static std::shared_ptr<const Probing> latest;
  const std::scoped_lock lock(mutex);
  const std::shared_ptr<const Site> site = state.site();
  if (site->intent == nullptr)
    throw Refusal(409, "probes need the fabric's addresses, and 'closwright config' refuses the description");
  if (!latest || latest->site != site) latest = std::make_shared<const Probing>(site);
  return latest;
}

Response give_plan(State& state, const Request& request) {
  const std::string name = request.text("server");
  const std::shared_ptr<const Probing> own = probing(state);
  const audit::Device device = own->site->names.device(name);
  if (!device.is_server()) throw Refusal(404, "the description has no server " + base::quote(name));
  monitor::ProbePlan share = own->plan.share(device.name);
  std::erase_if(share.nics, [&](const monitor::ProbingNic& nic) { return nic.place.device != device.name; });
  return {monitor::write_probe_plan(share)};
}

Response give_coverage(State& state, const Request& request) {
  const std::shared_ptr<const Probing> own = probing(state);
  const monitor::ProbeCoverage coverage =
      monitor::probe_coverage(own->paths, state.history(request.caller)->probes(request.span(60'000)));
  return reply({{"links", coverage.links},
                {"links_reached", own->plan.links_reached},
                {"links_covered", coverage.links_covered},
                {"flows_planned", own->plan.flows()},
                {"flows", coverage.flows},
                {"flows_guessed", coverage.guessed}});
}

}  // namespace

Routes probe_routes() {
  return {{"GET", "/api/v1/probe-plan", Access::write, {"server"}, give_plan},
          {"GET", "/api/v1/probe-coverage", Access::read, {"from_ms", "until_ms"}, give_coverage}};
}

}  // namespace closwright::server
