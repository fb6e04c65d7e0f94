#include "study/run.hpp"

#include <algorithm>

#include "plan/growth.hpp"
#include "plan/output.hpp"
#include "simulation/engine_for.hpp"
#include "simulation/output.hpp"

namespace closwright::study {
namespace {

base::Json plan_json(const description::Description& description, plan::Planned& planned) {
  if (!description.growth) return to_json(planned.plan);
  const plan::Growth growth =
      plan::plan_growth(description, planned.cluster, planned.plan, planned.plan.findings);
  base::Json json = to_json(planned.plan);
  json["growth"] = to_json(growth);
  return json;
}

base::Json port_loads(const simulation::Result& result, const cluster::Cluster& cluster) {
  base::Json loads = base::Json::array();
  for (const simulation::FabricRun& run : result.runs) {
    for (cluster::PortId port = 0; port < run.outcome.ports.size(); ++port) {
      if (run.outcome.ports[port].bytes > 0)
        loads.push_back(
            {run.fabric, port, simulation::load_of(port, cluster.fabrics[run.fabric], run.outcome)});
    }
  }
  return loads;
}

}  // namespace

Outcome perform(const Run& run, const description::Description& description, int threads,
                const std::atomic<bool>* interrupt) {
  plan::Planned planned = plan::plan_cluster(description);
  const base::Findings before_growth = planned.plan.findings;
  Outcome outcome{.plan = plan_json(description, planned)};
  if (run.plan_only) return outcome;
  if (run.engine_only) {
    const simulation::EngineChoice choice = simulation::engine_for(description, planned.cluster);
    outcome.simulation = {{"engine", simulation::engine_names.at(static_cast<std::size_t>(choice.engine))},
                          {"engine_reason", choice.reason}};
    return outcome;
  }
  simulation::Options options;
  options.threads = threads;
  options.interrupt = interrupt;
  options.engine = run.engine;
  const simulation::Result result =
      simulation::simulate(description, planned.cluster, options, before_growth);
  // The status alone would miss an interruption of the further runs that find what faults cost.
  if (interrupt != nullptr && *interrupt) return interrupted_outcome();
  outcome.simulation = to_json(result, planned.cluster);
  if (run.port_loads) outcome.simulation["port_loads"] = port_loads(result, planned.cluster);
  return outcome;
}

Outcome interrupted_outcome() {
  return {.refusal = "The study was interrupted before this run ended.", .interrupted = true};
}

std::string encode(const Outcome& outcome) {
  return base::dump(
      base::Json::array({outcome.plan, outcome.simulation, outcome.refusal, outcome.interrupted}));
}

Outcome decode(std::string_view line) {
  base::Json parts = base::Json::parse(line);
  return {std::move(parts.at(0)), std::move(parts.at(1)), parts.at(2).get<std::string>(),
          parts.at(3).get<bool>()};
}

simulation::Engine engine_named(std::string_view name) {
  const auto* const found = std::ranges::find(simulation::engine_names, name);
  base::ensure(found != simulation::engine_names.end(), "an engine's name is not known");
  return static_cast<simulation::Engine>(found - simulation::engine_names.begin());
}

}  // namespace closwright::study
