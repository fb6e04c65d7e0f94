#pragma once

#include "monitor/drill/stage.hpp"

namespace closwright::monitor::drill {

/// What passes one direction of a link, in a second.
struct Rates {
  double bytes = 0;
  double packets = 0;
  double burst_gbps = 0;  ///< While its jobs communicate.
  double paused = 0;      ///< The share of time.
  double pause_frames = 0;
  double marks = 0;
  double queue_drops = 0;
  double headroom_drops = 0;  ///< At the far end,
  double corrupted = 0;       ///< as are these.
  double queue_bytes = 0;
  /// Counted by the NIC that sends on it or receives from it.
  double marks_received = 0;
  double cnps = 0;
  double gaps = 0;
  double timeouts = 0;
  std::vector<std::pair<std::uint32_t, float>> shares;  ///< By job; they add up to 1.

  bool held = false;                ///< Paused for good, whatever the jobs do.
  int waiting = 0;                  ///< Connections that get no answer.
  std::int64_t watchdog_trips = 0;  ///< These two come once, as the regime begins.
  std::int64_t watchdog_drops = 0;
};

/// How a fabric behaves while nothing changes.
struct Regime {
  std::vector<Rates> ports;
  std::vector<double> exchange_s;  ///< By job, as simulated.
  std::vector<double> pace;        ///< By job: exchanges in a second; 0 if it hangs.
};

/// What differs from the healthy run.
struct Setting {
  std::vector<Job> jobs;  ///< The stage's, and perhaps one more.
  std::optional<description::Fault> fault;
  std::vector<PortId> ports;  ///< Of that fault.
  base::Time lead{};  ///< For how long transfers that start at 0 fill buffers before the others start.
  bool uncontrolled = false;  ///< Neither congestion control nor a watchdog acts.
  std::size_t delayed_job = 0;
  double delay_factor = 1;  ///< That job computes so many times longer.
};

/// Simulates one exchange of all jobs. Their time to compute follows from `healthy`, or else from this run.
Regime measure(const Stage& stage, const Setting& setting, const Regime* healthy);

}  // namespace closwright::monitor::drill
