#pragma once

#include "monitor/drill/trouble.hpp"

namespace closwright::monitor::drill {

/// All that a drill has settled before it is played.
struct Script {
  Script(const description::Description& description, const cluster::Cluster& cluster, const Options& given);

  Options options;
  Stage stage;
  Field field;
  Regime healthy;
  Trouble trouble;
  Span fault;
  std::vector<JobRun> runs;  ///< By job of the stage.
  std::vector<std::uint32_t> job_of_server;
};

}  // namespace closwright::monitor::drill
