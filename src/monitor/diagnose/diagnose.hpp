#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "monitor/alert.hpp"
#include "monitor/history.hpp"
#include "monitor/network.hpp"

namespace closwright::monitor {

/// Remembers what faults cost, so that each is simulated once. Several threads may share it.
class Costs;
std::shared_ptr<Costs> make_costs(const Network& network);

struct DiagnoseOptions {
  std::shared_ptr<Costs> costs;  ///< Without it, nothing is simulated.
};

struct Diagnosis {
  Span span;
  Millis step = 0;
  std::size_t ports_seen = 0;  ///< Planned ports with any sample.
  std::size_t ports_planned = 0;
  std::vector<Alert> alerts;  ///< The likeliest and gravest first.
  base::Findings unseen;      ///< What the samples could not show, and how to get it.
};

/// A span that holds both the trouble and some time before it. This much is usual.
inline constexpr Millis usual_span = 600'000;

/// Names what is wrong at the end of the span, from counters, probes and job runs alone. The span's earlier
/// part is the baseline.
Diagnosis diagnose(const Network& network, const History& history, Span span,
                   const DiagnoseOptions& options = {});

nlohmann::ordered_json to_json(const Alert& alert);
nlohmann::ordered_json to_json(const Diagnosis& diagnosis);

/// For a terminal.
std::string summary(const Diagnosis& diagnosis);

}  // namespace closwright::monitor
