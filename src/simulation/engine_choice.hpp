#pragma once

#include <string>
#include <vector>

#include "simulation/simulate.hpp"

namespace closwright::simulation {

struct EngineChoice {
  Engine engine = Engine::packet;
  std::string reason;
};

/// The packet engine where it can run and would not take long; it is given longer where only it is right.
EngineChoice choose_engine(const std::vector<workload::Scenario>& scenarios);

/// What in a scenario builds queues or loses packets, which only the packet engine sees. In words.
std::vector<std::string> packet_effects(const workload::Scenario& scenario);

}  // namespace closwright::simulation
