#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "monitor/metrics.hpp"

/// What agents and collectors send. It names devices and ports as they do themselves, and needs no
/// description.
namespace closwright::monitor {

/// Since the start of 1970, in UTC.
using Millis = std::int64_t;

struct Span {
  Millis from = 0;
  Millis until = 0;
};

struct Place {
  std::string device;
  std::string port;  ///< Such as mlx5_3, Ethernet8 or 17; gpu3 for a GPU.
  auto operator<=>(const Place&) const = default;
};

/// One place during one span. Wraps and resets are already taken out, and what is not known is left out.
struct Reading {
  Place place;
  Span span;
  std::vector<std::pair<Metric, double>> values;  ///< Each of these is one sample.
};

/// The probes of one span between two NICs, on one source port and so on one path.
struct Probe {
  Place from;
  Place to;
  int source_port = 0;
  Span span;
  int sent = 0;
  int lost = 0;
  std::optional<double> rtt_p50_us;
  std::optional<double> rtt_max_us;
  /// The addresses that answered a trace on the way there, and on the way back: those of the ports by which
  /// the packet came in. An empty one did not answer. Where a hop is missing, the path can only be guessed.
  std::vector<std::string> hops;
  std::vector<std::string> hops_back;
};

struct JobRun {
  std::string id;
  std::string name;
  std::vector<std::string> servers;
  Millis from = 0;
  std::optional<Millis> until;
};

/// It is taken whole or not at all, and once only: a repeat of a source's `sequence` is acknowledged and
/// dropped.
struct Batch {
  std::string source;  ///< Differs between two runs of an agent.
  std::int64_t sequence = 0;
  bool simulated = false;  ///< From a drill.
  std::vector<Reading> readings;
  std::vector<Probe> probes;
  std::vector<JobRun> jobs;  ///< One with a known id replaces it.
};

}  // namespace closwright::monitor
