#pragma once

#include "monitor/drill/script.hpp"

namespace closwright::monitor::drill {

using Values = std::vector<std::pair<Metric, double>>;

inline double seconds_of(Span span) { return static_cast<double>(span.until - span.from) / 1000; }

/// What passed one direction of a link during the interval.
struct Passed : Rates {
  double errors = 0;
};

/// One interval of a drill.
class Moment {
 public:
  Moment(const Script& script, Span span)
      : script_(script),
        stage_(script.stage),
        trouble_(script.trouble),
        span_(span),
        seconds_(seconds_of(span)),
        random_(script.options.seed, "drill interval",
                static_cast<std::uint64_t>(span.from - script.options.timeline.start)),
        at_fault_(script.field.ports.size()) {
    for (const PortId port : trouble_.ports) at_fault_[port] = true;
    time_fault();
    time_jobs();
    passed_.reserve(at_fault_.size());
    for (PortId port = 0; port < at_fault_.size(); ++port) passed_.push_back(pass(port));
  }

  void report(Batch& batch);

 private:
  [[nodiscard]] bool is(Kind kind) const { return trouble_.kind == kind; }
  double about(double value, double spread) { return value * between(random_, 1 - spread, 1 + spread); }

  /// A count of random events with this mean.
  double draw(double mean);
  void time_fault();

  /// For how many seconds each job runs at its mean pace in either regime.
  void time_jobs();
  void add(Passed& sum, const Rates& rates, const std::vector<double>& times);
  Passed pass(PortId port);

  /// What a port says of its link, whatever the traffic.
  void read_link(PortId port, Values& values);
  void read_nic(const Passed& out, const Passed& in, Values& values);
  Values read(PortId port);

  /// A GPU that waits for the network or its peers spins in a kernel, and so looks busy.
  Values read_gpu(cluster::ServerId server, std::uint32_t number);
  Probe probe(const Route& route);

  const Script& script_;
  const Stage& stage_;
  const Trouble& trouble_;
  Span span_;
  double seconds_;
  base::Random random_;
  std::vector<bool> at_fault_;
  bool begins_ = false;
  double faulty_ = 0;  ///< The share of the interval in which the fault acts.
  double faded_ = 0;
  double downs_ = 0;
  std::vector<double> running_;
  std::vector<double> well_;
  std::vector<double> ill_;
  std::vector<Passed> passed_;
};

}  // namespace closwright::monitor::drill
