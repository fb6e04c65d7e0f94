#include "base/error.hpp"
#include "base/text.hpp"
#include "monitor/probes/paths.hpp"
#include "server/state.hpp"

namespace closwright::server {
namespace {

Response give_plan(State& state, const Request& request) {
  const std::shared_ptr<const Site> site = state.site();
  const std::string name = request.text("server");
  const audit::Device device = site->names.device(name);
  if (!device.is_server()) throw Refusal(404, "the description has no server " + base::quote(name));
  return {monitor::write_probe_plan(site->probe_plan().share(device.name))};
}

}  // namespace

const monitor::ProbePlan& Site::probe_plan() const {
  if (intent == nullptr) throw Refusal(409, "probes need addresses: " + network.refusal());
  const std::scoped_lock lock(planning_);
  if (!probe_plan_) probe_plan_ = monitor::plan_probes(monitor::ProbePaths(*intent));
  return *probe_plan_;
}

Routes probe_plan_routes() { return {{"GET", "/api/v1/probe-plan", Access::write, {"server"}, give_plan}}; }

}  // namespace closwright::server
